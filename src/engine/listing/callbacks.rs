//! Lists a load or a store that goes through a callback.

use super::{Binding, Lister, call, intern};
use crate::engine::text::joined;
use crate::plan::ir::callback::Callback;
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::pass::{Side, Source};
use crate::plan::ir::request::Verb;
use crate::plan::kernel::deals::Holding;

impl Lister<'_> {
    pub(super) fn by_callback(
        &mut self,
        verb: Verb,
        side: &Side,
        callback: &Callback,
        holding: Holding,
    ) -> String {
        let (place, stores) = (&side.place, verb.writes());
        let mut bind = |source, distance, is_written| {
            let (format, framed_rank) = (place.format, None);
            let binding = Binding { source, format, distance, is_written, framed_rank };
            intern(&mut self.listing.buffers, binding)
        };
        let first = bind(place.source.clone(), place.map.form.strides[BATCH] as usize, stores);
        let imaginary = callback.imaginary.map(|operand| bind(Source::Operand(operand), 0, stores));
        let user_data = callback.user_data.map(|operand| bind(Source::Operand(operand), 0, false));
        let number = self.listing.callbacks.len();
        self.listing.callbacks.push(callback.function.clone());

        let start = |buffer| format!("(global void *)(buffer_{buffer} - offset_{buffer})");
        let mut arguments = Vec::from_iter([first].into_iter().chain(imaginary).map(start));
        arguments.extend(["element".into(), user_data.map_or("(global void *)0".into(), start)]);
        arguments.extend(stores.then(|| match (place.format.is_complex, imaginary) {
            (true, None) => "x".into(),
            (true, Some(_)) => "x.x, x.y".into(),
            (false, _) => "x.x".into(),
        }));
        let has_local = callback.function.local_bytes > 0;
        arguments.extend(has_local.then(|| format!("(local void *)callback_local_{number}")));
        let mut called =
            format!("callback_{number}_{}({})", callback.function.name, joined(arguments));
        if !stores && !place.format.is_complex {
            called = format!("(cx)((real){called}, 0)");
        }
        let (site, map) =
            (self.site(&side.bounds, true, holding), self.map(&place.map, 0, holding));
        let name = if stores { "STORE_BY_CALL" } else { "LOAD_BY_CALL" };
        call(name, &[&site, &map, &format_args!("offset_{first}"), &"element", &"x", &called])
    }
}
