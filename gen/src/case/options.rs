//! Build options as words. An OpenCL driver is given the string as it stands; everything else that
//! reads or extends it goes through here.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a quote is not closed, or a backslash has nothing to escape")]
pub struct UnclosedQuote;

/// Splits at white space, with a shell's quotes and backslashes but none of its expansions.
pub fn split(options: &str) -> Result<Vec<String>, UnclosedQuote> {
    shlex::split(options).ok_or(UnclosedQuote)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_nothing_expands() {
        let words = split(r#"-D X=1  -DY="unsigned int" -I 'my dir' -DZ=$(x)"#).unwrap();
        assert_eq!(words, ["-D", "X=1", "-DY=unsigned int", "-I", "my dir", "-DZ=$(x)"]);
        assert_eq!(split("-DX=\"1"), Err(UnclosedQuote));
    }
}
