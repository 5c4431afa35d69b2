//! `warpsmith bundle`

use std::io::{self, Write};
use std::path::PathBuf;

use warpsmith_oracle::Form;
use warpsmith_oracle::check::Kernel;
use warpsmith_reports::bundle;

use super::lab_args::LabArgs;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// A kernel or shader. With a launch file beside it, the bundle runs it; otherwise it only builds it
    file: PathBuf,
    /// Build options, after those of the launch file
    #[arg(long, default_value = "", hide_default_value = true, allow_hyphen_values = true)]
    options: String,
    /// A folder of headers, which are written into the bundle
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    #[command(flatten)]
    lab: LabArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let kernel = Kernel::read(&args.file, &args.options, &args.include)?;
    let case = kernel.case_with(&[]);
    let name = args.file.file_name().unwrap_or_default().to_string_lossy();
    let program = match Form::source_in(case.language) {
        Form::Glsl => bundle::of_shader(&args.lab.open(false)?, &case, &name)?.into_bytes(),
        Form::Cuda => bundle::for_nvcc(&case, &name)?,
        _ => bundle::of_kernel(&case, &name)?.into_bytes(),
    };
    io::stdout().write_all(&program)?;
    Ok(Status::NothingToObject)
}
