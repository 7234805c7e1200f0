//! Gives a compiler's messages the caller's own line numbers, where the compiler has not.

use crate::error::Error;

/// What stands before the caller's statements, before the caller's functions, and after either.
pub(super) const CUSTOM_START: &str = "#line 1 \"custom code\"";
pub(super) const FUNCTIONS_START: &str = "#line 1 \"custom functions\"";
pub(super) const OWN_START: &str = "#line 1 \"clspectra\"";

/// NVIDIA's compiler ignores `#line`, and names places as `<kernel>:LINE:COLUMN`.
pub(super) fn with_callers_lines(error: Error, source: &str) -> Error {
    let lines: Vec<&str> = source.lines().collect();
    let translate = |message: &str| {
        let (number, rest) = message.strip_prefix("<kernel>:")?.split_once(':')?;
        let mut above =
            lines.get(..number.parse::<usize>().ok()?.checked_sub(1)?)?.iter().rev().enumerate();
        let (between, marker) =
            above.find(|(_, line)| [CUSTOM_START, FUNCTIONS_START, OWN_START].contains(line))?;
        let name = marker.split('"').nth(1).filter(|_| *marker != OWN_START)?;
        Some(format!("{name}:{}:{rest}", between + 1))
    };
    let messages: Vec<String> = error
        .to_string()
        .lines()
        .map(|line| translate(line).unwrap_or_else(|| line.to_owned()))
        .collect();
    Error::new(error.kind(), messages.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_places_in_custom_code_are_renumbered() {
        let source = format!(
            "ours\n{CUSTOM_START}\nfirst\nsecond\n{OWN_START}\nours\n{FUNCTIONS_START}\nthird"
        );
        let ours = "<kernel>:1:1: a\n<kernel>:6:1: b\n<kernel>:99:1: c";
        let error = Error::invalid(format!("<kernel>:4:6: bad\n<kernel>:8:2: worse\n{ours}"));
        let expected = format!("custom code:2:6: bad\ncustom functions:1:2: worse\n{ours}");
        assert_eq!(with_callers_lines(error, &source).to_string(), expected);
    }
}
