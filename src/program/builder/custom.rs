//! The caller's own OpenCL C.

use super::{Builder, Given};
use crate::error::{Error, Result};
use crate::plan::ir::callback::is_c_name;
use crate::plan::ir::request::{Access, Custom, Pointwise};
use crate::program::region::Held;
use crate::program::values::{Reach, Slot};

/// What custom code is given, whatever it asks for.
const RESERVED_NAMES: [&str; 7] = ["x", "index", "item", "iteration", "scalars", "real", "cx"];

const MOST_VALUES: usize = 4096;

/// Statements, with what they know by name.
#[derive(Clone, Debug, Default)]
pub(crate) struct CustomCode {
    pub(crate) statements: String,
    pub(crate) functions: String,
    pub(crate) scalars: Vec<(String, f64)>,
    pub(crate) buffers: Vec<(String, Held)>,
    /// Saved arrays that they index as they like.
    pub(crate) saved: Vec<String>,
}

impl Builder {
    /// The code also gets the matching `elements` of these arrays.
    pub(crate) fn custom(
        &mut self,
        custom: &CustomCode,
        elements: &[(&String, Given)],
    ) -> Result<()> {
        let CustomCode { statements, functions, scalars, buffers, saved } = custom;
        let names =
            scalars.iter().map(|(name, _)| name).chain(buffers.iter().map(|(name, _)| name));
        check_names(Vec::from_iter(
            names.chain(saved).chain(elements.iter().map(|(name, _)| *name)),
        ))?;
        let mut indexed = Vec::new();
        for (name, buffer) in buffers {
            indexed.push((name, self.add_slot(Slot::holding(buffer, Reach::Unknown), Vec::new())));
        }
        for name in saved {
            indexed.push((name, self.saved(name)?));
        }
        for (name, given) in indexed.iter().chain(elements) {
            given.named().into_iter().for_each(|named| self.values.name(name, named));
        }

        self.finish_shift(|_| true);
        let whole = |given: &Given, rank: usize| {
            let distance = given.shape.iter().product::<usize>() * usize::from(given.is_per_item);
            Access::strided(given.format, vec![0; rank], distance)
        };
        indexed.iter().for_each(|(_, given)| self.finish_saving(given.source, &whole(given, 0)));
        let operands = self.operands(&Vec::from_iter(elements.iter().map(|(_, given)| given)))?;
        let elements = elements.iter().map(|(name, _)| name.to_string()).zip(operands).collect();
        let rank = self.axes.shape.len();
        let bind = |(name, given): &(&String, Given)| {
            (name.to_string(), self.leg.operand(whole(given, rank), given.source))
        };
        let buffers = indexed.iter().map(bind).collect();

        let (mut code, first) = (String::new(), self.values.scalars.len() - self.leg.first_scalar);
        for (name, value) in scalars {
            let (number, named) = self.scalar(*value);
            self.values.name(name, named);
            code += &format!("const real {name} = scalars[{number}];\n");
        }
        code += &format!("#line 1 \"custom code\"\n{statements}");
        let (functions, scalars) = (functions.clone(), first..first + scalars.len());
        self.push(Pointwise::Custom(Custom { code, functions, buffers, elements, scalars }));
        Ok(())
    }
}

fn check_names(names: Vec<&String>) -> Result<()> {
    if names.len() > MOST_VALUES {
        return Err(Error::invalid(format!(
            "custom code has {} scalars and buffers, but the limit is {MOST_VALUES}: \
             put the scalars in a buffer",
            names.len()
        )));
    }
    let mut taken = RESERVED_NAMES.to_vec();
    for name in names {
        if !is_c_name(name) || taken.contains(&name.as_str()) {
            return Err(Error::invalid(format!(
                "custom code cannot have a scalar or array called {name:?}: each needs a C name of \
                 its own, other than {RESERVED_NAMES:?}"
            )));
        }
        taken.push(name);
    }
    Ok(())
}
