//! A matrix of `-D` values: `--define T=float,half --define N=1,4` is four builds.

use std::str::FromStr;

use itertools::Itertools;

const MAX_COMBINATIONS: usize = 4096;

/// A macro with the values to try: `NAME=a,b`, or just `NAME`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    name: String,
    /// Each `NAME=VALUE` or `NAME`, or nothing to leave it undefined.
    choices: Vec<Option<String>>,
}

impl Define {
    pub(super) fn of_choices(name: &str, choices: Vec<Option<String>>) -> Result<Define, String> {
        let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
        if !starts_well || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
            return Err("expected NAME=VALUE,VALUE with a macro's name".into());
        }
        if choices.iter().flatten().any(|choice| choice.contains(['"', '\'', '\\', '\0'])) {
            return Err("compilers differ on quotes and backslashes; give this value in --options".into());
        }
        Ok(Define { name: name.into(), choices })
    }
}

impl FromStr for Define {
    type Err = String;

    fn from_str(text: &str) -> Result<Define, String> {
        let (name, values) = text.split_once('=').map_or((text, None), |(name, values)| (name, Some(values)));
        // A comma in brackets belongs to the value, as in `INIT=(float2)(0,1),0`.
        let mut depth = 0;
        let separates = |letter| {
            depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
            letter == ',' && depth <= 0
        };
        let choices = values.map(|values| {
            values.split(separates).map(|value| Some(format!("{name}={}", value.trim()))).collect()
        });
        Define::of_choices(name, choices.unwrap_or(vec![Some(name.into())]))
    }
}

/// Every choice of one value for each macro, as `NAME=VALUE`. With no macros there is one, empty.
pub fn combinations(defines: &[Define]) -> Result<Vec<Vec<String>>, String> {
    if let Some(name) = defines.iter().map(|define| &define.name).duplicates().next() {
        return Err(format!("--define gives {name} twice; list its values as {name}=a,b"));
    }
    if defines.iter().fold(1, |count: usize, define| count.saturating_mul(define.choices.len()))
        > MAX_COMBINATIONS
    {
        return Err(format!("--define makes more than {MAX_COMBINATIONS} combinations"));
    }
    let all = defines.iter().map(|define| &define.choices).multi_cartesian_product();
    Ok(all.map(|choice| choice.into_iter().flatten().cloned().collect()).collect())
}

/// The option that sets one of them. Drivers differ on quotes, and one dies of them, so a space is
/// spelt as an empty comment; but not after a slash, where that would begin a line comment.
pub fn option(define: &str) -> String {
    format!("-D{}", define.split_whitespace().join("\0").replace("/\0", "/").replace('\0', "/**/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matrix(defines: &[&str]) -> Result<Vec<String>, String> {
        let defines: Vec<Define> = defines.iter().map(|define| define.parse()).try_collect()?;
        Ok(combinations(&defines)?.iter().map(|all| all.iter().map(|one| option(one)).join(" ")).collect())
    }

    #[test]
    fn every_combination_is_made() {
        assert_eq!(matrix(&[]).unwrap(), [""]);
        assert_eq!(matrix(&["N=8 / 2"]).unwrap(), ["-DN=8/**//2"]);
        assert_eq!(
            matrix(&["T=unsigned int,", "V=f(0,1),2", "FAST"]).unwrap(),
            [
                "-DT=unsigned/**/int -DV=f(0,1) -DFAST",
                "-DT=unsigned/**/int -DV=2 -DFAST",
                "-DT= -DV=f(0,1) -DFAST",
                "-DT= -DV=2 -DFAST"
            ]
        );
    }

    #[test]
    fn bad_matrices_are_refused() {
        let many = format!("={}", (0..65).join(","));
        for defines in
            [&["=1"][..], &["1A=1"], &["A=1", "A=2"], &["A='x'"], &[&format!("A{many}"), &format!("B{many}")]]
        {
            assert!(matrix(defines).is_err(), "{defines:?}");
        }
    }
}
