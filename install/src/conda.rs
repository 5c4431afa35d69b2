//! conda-forge, through the conda project's own library, rattler. Compiling it would take longer
//! than the rest of the lab, so its makers' wheel is fetched for the length of an installation.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::record::{self, Versions};
use crate::tool::Tool;
use crate::{Error, Package, Session, wheel};

/// Names a mirror of conda-forge by its URL.
const MIRROR: &str = "WARPSMITH_CONDA_MIRROR";

const SCRIPT: &str = include_str!("conda.py");
const RATTLER: Tool = Tool { name: "conda-forge's client", remedy: wheel::REMEDY };

/// Fills `staging` with files that will work once it has been renamed to `prefix`.
pub fn install(
    session: &Session,
    packages: &[&Package],
    staging: &Path,
    prefix: &Path,
) -> Result<Versions, Error> {
    if packages.is_empty() {
        return Ok(Versions::new());
    }
    let client = session.work.join("rattler");
    if !client.exists() {
        wheel::install(session, &[&Package::wheel("py-rattler").version("0.30")], &client)?;
    }
    let script = client.join("conda.py");
    fs::write(&script, SCRIPT).map_err(Error::file(&script))?;

    session.report("reading conda-forge's index", 0, 0);
    let mut python = Command::new(wheel::PYTHON);
    python.env("PYTHONPATH", &client).arg(script).arg(env::var_os(MIRROR).unwrap_or("conda-forge".into()));
    python.args([&session.work.join("conda"), staging, prefix]);
    python.args(packages.iter().map(|Package { name, version, .. }| match version {
        Some(version) => format!("{name}={version}"),
        None => name.clone(),
    }));
    RATTLER.follow(session, &mut python, |line| {
        if let Some((Ok(done), Ok(total))) = line.split_once(' ').map(|(a, b)| (a.parse(), b.parse())) {
            session.report("fetching from conda-forge", done, total);
        }
    })?;
    Ok(record::linked(staging))
}
