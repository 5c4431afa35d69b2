//! A shader's build options. They are written as for glslc, and each front end is told the same in
//! its own words.

use std::path::PathBuf;

use warpsmith_gen::Launch;
use warpsmith_gen::capabilities::SpirvVersion;
use warpsmith_gen::case::Optimisation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Options {
    /// Names and values. `-DX` defines `X` as nothing, unlike in C.
    pub defines: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    pub warnings: Warnings,
    pub debug_info: bool,
    pub spirv: SpirvVersion,
    pub optimisation: Optimisation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Warnings {
    Shown,
    Hidden,
    Errors,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            defines: Vec::new(),
            include_dirs: Vec::new(),
            warnings: Warnings::Shown,
            debug_info: false,
            spirv: SpirvVersion::V1_3,
            optimisation: Optimisation::None,
        }
    }
}

impl Options {
    pub fn of(launch: &Launch, optimisation: Optimisation) -> Result<Options, String> {
        let mut options = Options { optimisation, ..Options::default() };
        options.spirv = launch.spirv.unwrap_or(options.spirv);
        options.read(&launch.options)?;
        Ok(options)
    }

    fn read(&mut self, text: &str) -> Result<(), String> {
        let mut words =
            warpsmith_gen::case::options::split(text).map_err(|error| error.to_string())?.into_iter();
        while let Some(word) = words.next() {
            let mut operand = || match &word[2..] {
                "" => words.next().ok_or(format!("{word} needs a value")),
                attached => Ok(attached.to_owned()),
            };
            match word.as_str() {
                define if define.starts_with("-D") => {
                    let define = operand()?;
                    let (name, value) = define.split_once('=').unwrap_or((&define, ""));
                    self.defines.push((name.into(), value.into()));
                }
                include if include.starts_with("-I") => self.include_dirs.push(operand()?.into()),
                "-w" => self.warnings = Warnings::Hidden,
                "-Werror" if self.warnings == Warnings::Hidden => {}
                "-Werror" => self.warnings = Warnings::Errors,
                "-g" => self.debug_info = true,
                // The route sets the level, and every shader is a compute shader.
                "-O" | "-Os" | "-O0" | "-c" | "-fshader-stage=compute" | "-fshader-stage=comp" => {}
                "--target-env=vulkan" | "--target-env=vulkan1.0" | "--target-spv=spv1.0" => {
                    self.spirv = SpirvVersion::V1_0;
                }
                "--target-env=vulkan1.1" | "--target-spv=spv1.3" => self.spirv = SpirvVersion::V1_3,
                "--target-env=vulkan1.2" | "--target-spv=spv1.5" => self.spirv = SpirvVersion::V1_5,
                "--target-env=vulkan1.3" | "--target-env=vulkan1.4" | "--target-spv=spv1.6" => {
                    self.spirv = SpirvVersion::V1_6;
                }
                _ => {
                    return Err(format!(
                        "a shader takes -D, -I, -w, -Werror, -g and --target-env, not {word}"
                    ));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Options, String> {
        Options::of(&Launch { options: text.into(), ..Launch::default() }, Optimisation::None)
    }

    #[test]
    fn reads_both_spellings_of_defines_and_folders() {
        let options = read(r#"-D A=1 -DB="x y" -DC -I one -Itwo -O --target-env=vulkan1.1"#).unwrap();
        let defines = [("A", "1"), ("B", "x y"), ("C", "")].map(|(name, value)| (name.into(), value.into()));
        assert_eq!(options.defines, defines);
        assert_eq!(options.include_dirs, ["one", "two"].map(PathBuf::from));
        assert_eq!((options.spirv, options.optimisation), (SpirvVersion::V1_3, Optimisation::None));
    }

    #[test]
    fn refuses_what_it_cannot_pass_on() {
        for text in ["-cl-fast-relaxed-math", "-o /tmp/x", "-D", "é"] {
            assert!(read(text).unwrap_err().contains(text.split(' ').next().unwrap()), "{text}");
        }
    }
}
