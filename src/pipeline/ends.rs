//! A pipeline's input and output, from its options.

use super::step::Recipe;
use crate::array::Layout;
use crate::error::{Error, Result};
use crate::plan::{Format, Number};
use crate::program::{Builder, End, POSITION};

pub(super) fn input_end(recipe: &Recipe) -> Result<End> {
    let Recipe { input: side, shape, options, .. } = recipe;
    let layout = match (recipe.hop, &side.layout) {
        (Some(0), _) => return Err(Error::invalid("the hop must be at least 1")),
        (Some(_), Some(_)) => {
            return Err(Error::invalid(
                "give a hop or an input layout, not both: a layout's distance is its hop",
            ));
        }
        (Some(hop), None) => {
            let dense = Layout::dense(shape);
            let distance = dense.strides.first().map_or(0, |stride| stride.saturating_mul(hop));
            Some(Layout { distance, ..dense })
        }
        (None, layout) => layout.clone(),
    };
    let usual = Format { number: options.precision.number(), is_complex: !side.is_planar };
    let end = End::new("the input", side.format.unwrap_or(usual), shape, layout)?;
    let (is_planar, ignores_rest) = (side.is_planar, recipe.hop.is_some());
    Ok(End { is_planar, ignores_rest, ..alone_if(options.batch == Some(1), end) })
}

/// For the data that the steps have left in `builder`.
pub(super) fn output_end(recipe: &Recipe, builder: &Builder) -> Result<End> {
    let (side, options, left) = (&recipe.output, recipe.options, builder.format());
    let is_fixed = builder.joins_items() || left == POSITION;
    if is_fixed && (side.is_planar || side.layout.is_some()) {
        return Err(Error::invalid(
            "the output of `peak`, or of a step that joins items, is one array with no gaps: give it no layout",
        ));
    }
    let usual = if side.is_planar { options.precision.real() } else { left };
    let format = side.format.unwrap_or(usual);
    let is_rounded = format.number == Number::F16 || format.number.is_integer();
    if format != usual && (usual == POSITION || (format.number != usual.number && !is_rounded)) {
        return Err(Error::invalid(format!(
            "the output cannot hold {format}: it is {usual}, and floating-point numbers can also be \
             stored as f16 or as integers"
        )));
    }
    if usual.is_complex && !format.is_complex {
        return Err(Error::invalid(format!(
            "the steps leave complex data, which {format} cannot hold: end with `real_part` or `magnitude`"
        )));
    }
    let end = End::new("the output", format, &builder.axes().shape, side.layout.clone())?;
    Ok(End { is_planar: side.is_planar, ..alone_if(options.batch == Some(1) && !is_fixed, end) })
}

/// With only one item, the distance between items is unused, so it is kept out of the kernels.
fn alone_if(is_alone: bool, mut end: End) -> End {
    end.array.layout.distance *= usize::from(!is_alone);
    end
}
