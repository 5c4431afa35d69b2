//! A front end that `targets.toml` declares with placeholders, and that speaks its own flags.

use warpsmith_gen::Launch;

use super::{Compiler, Identity, Options};
use crate::Refusal;
use crate::kinds::command::Template;
use crate::target::{Answer, Artifact};

impl Compiler for Template {
    fn identity(&self) -> Identity {
        Identity { family: "declared", version: String::new(), file: Some(self.program.clone()) }
    }

    fn compile(&self, source: &[u8], options: &Options) -> Result<Answer, Refusal> {
        self.compile_as_written(source, &Launch { spirv: Some(options.spirv), ..Launch::default() }, &[])
    }

    fn compile_as_written(&self, source: &[u8], launch: &Launch, own: &[String]) -> Result<Answer, Refusal> {
        let mut answer = self.run(source, launch, own)?;
        if answer.outcome == crate::Outcome::Accepted {
            // Success without a module is for the validator to object to.
            answer.output.get_or_insert(Artifact::spirv(&[]));
        }
        Ok(answer)
    }
}
