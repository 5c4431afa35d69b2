//! Build options as words. An OpenCL driver is given the string as it stands; everything else that
//! reads or extends it goes through here.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a quote is not closed, or a backslash has nothing to escape")]
pub struct UnclosedQuote;

/// Splits at white space, with a shell's quotes and backslashes but none of its expansions.
pub fn split(options: &str) -> Result<Vec<String>, UnclosedQuote> {
    shlex::split(options).ok_or(UnclosedQuote)
}

/// The values of a flag such as `-D` or `-I`, whether joined to it or in the next word.
pub fn values<'a>(words: &'a [String], flag: &'a str) -> impl Iterator<Item = &'a str> {
    let mut words = words.iter();
    std::iter::from_fn(move || match words.find_map(|word| word.strip_prefix(flag))? {
        "" => words.next().map(String::as_str),
        joined => Some(joined),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_nothing_expands() {
        let words = split(r#"-D X=1  -DY="unsigned int" -I 'my dir' -DZ=$(x)"#).unwrap();
        assert_eq!(words, ["-D", "X=1", "-DY=unsigned int", "-I", "my dir", "-DZ=$(x)"]);
        assert_eq!(values(&words, "-D").collect::<Vec<_>>(), ["X=1", "Y=unsigned int", "Z=$(x)"]);
        assert_eq!(split("-DX=\"1"), Err(UnclosedQuote));
    }
}
