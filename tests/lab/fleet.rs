//! Campaigns on several machines, each test with a PostgreSQL server of its own on loopback. The
//! server takes only TLS, and only with a password.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::campaign::{FRAIL, Running, campaign, findings, lenient, succeed, summary, wait_for};
use crate::support::{BINARY, FAULTY, declare_only, refusal};

const PASSWORD: &str = "correct-horse";

pub struct Server {
    folder: TempDir,
    pub port: String,
    /// It holds the password.
    pub url: String,
}

pub fn script(name: &str) -> Command {
    let mut command = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").join(name));
    command.env("WARPSMITH", BINARY);
    command
}

pub fn free_port() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string()
}

pub fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().into()
}

impl Server {
    pub fn start() -> Server {
        let (folder, port) = (tempdir().unwrap(), free_port());
        let url = stdout(
            script("postgres").arg("create").arg(folder.path()).arg(&port).env("PGPASSWORD", PASSWORD),
        );
        let server = Server { folder, port, url: url.replace("lab@", &format!("lab:{PASSWORD}@")) };
        succeed(&mut server.control("start"));
        server
    }

    fn control(&self, action: &str) -> Command {
        let mut command = script("postgres");
        command.arg(action).arg(self.folder.path());
        command
    }

    pub fn query(&self, sql: &str) -> String {
        stdout(Command::new("psql").args([
            "--no-psqlrc",
            "--tuples-only",
            "--no-align",
            "--command",
            sql,
            &self.url,
        ]))
    }

    pub fn coordinator(&self, out: &Path, flags: &str) -> Command {
        let mut command = campaign(out, flags);
        command.args(["--jobs", "0", "--db", &self.url]);
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.control("stop").status();
    }
}

pub fn worker(url: &str, targets_file: &Path) -> Command {
    let mut command = Command::new(BINARY);
    command.args(["worker", "--jobs", "1", "--db", url, "--targets-file"]).arg(targets_file);
    command
}

/// Starts a command with its stderr going to `log`.
pub fn start(mut command: Command, log: PathBuf) -> Running {
    Running::start(command.stderr(File::create(log).unwrap()))
}

pub fn has_said(log: &Path, words: &str) -> Option<()> {
    fs::read_to_string(log).unwrap().contains(words).then_some(())
}

fn assert_no_password(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => assert_no_password(&path),
            false => {
                assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(PASSWORD), "{path:?}")
            }
        }
    }
}

#[test]
fn three_workers_outlive_a_kill_and_a_database_restart_and_every_job_counts_once() {
    const CASES: u64 = 48;
    let (server, folder) = (Server::start(), tempdir().unwrap());
    let (out, log) = (folder.path().join("out"), |name: &str| folder.path().join(format!("{name}.log")));
    // Two versions of a compiler that often crashes, and one that never answers.
    let mut workers = [
        ("frail-1.0", FRAIL),
        ("frail-2.0", FRAIL),
        ("stuck-1.0", "fault = true\nenv.FAULT = 'fault_sleep'"),
    ]
    .map(|(name, kind)| {
        let home = folder.path().join(name);
        fs::create_dir(&home).unwrap();
        let mut command =
            worker(&server.url, &declare_only(&home, &format!("[[target]]\nname = '{name}'\n{kind}\n")));
        command.args(["--deadline", "1h"]).env("TMPDIR", &home);
        start(command, log(name))
    });
    for name in ["frail-1.0", "frail-2.0", "stuck-1.0"] {
        wait_for("a worker", || has_said(&log(name), "waiting for a campaign"));
    }
    let flags = format!("--profile mutants --seed 3 --cases {CASES} --no-adapt --lease 6s");
    let mut coordinator = start(server.coordinator(&out, &flags), log("coordinator"));

    // The stuck worker's share of the cases keeps the campaign from ending before it is killed.
    wait_for("a finding", || has_said(&log("coordinator"), "new finding"));
    wait_for("the third worker", || summary(&out)["targets"].get("stuck-1.0").cloned());
    let early = findings(&out);
    succeed(&mut server.control("stop"));
    workers[2].signal("KILL");
    wait_for("the outage", || has_said(&log("frail-1.0"), "waiting for the database"));
    succeed(&mut server.control("start"));

    assert_eq!(coordinator.exit_code(), Some(0));
    assert_eq!(workers.each_mut().map(Running::exit_code), [Some(0), Some(0), None]);
    let figures = summary(&out);
    let cases = ["frail-1.0", "frail-2.0", "stuck-1.0"]
        .map(|name| figures["targets"][name]["cases"].as_u64().unwrap());
    assert_eq!(cases, [CASES / 2, CASES / 2, 0]);
    let outcomes = figures["outcomes"].as_object().unwrap().values();
    assert_eq!(outcomes.filter_map(Value::as_u64).sum::<u64>(), CASES);

    // Every failure is a hit of a finding that is still there, and has been tried on the other worker.
    let found = findings(&out);
    let hits: u64 = found.iter().filter_map(|finding| finding["hits"].as_u64()).sum();
    assert_eq!([&figures["failures"]["seen"], &figures["outcomes"]["crashed"]], [hits, hits]);
    assert!(early.iter().all(|before| found.iter().any(|after| before["id"] == after["id"])));
    let both = serde_json::json!(["frail-1.0", "frail-2.0"]);
    assert!(
        found.len() >= early.len() && found.iter().all(|finding| finding["culprits"] == both),
        "{found:#?}"
    );
    assert_no_password(folder.path());
}

#[test]
fn what_cannot_be_done_is_refused_without_the_password() {
    let (server, folder) = (Server::start(), tempdir().unwrap());
    let (file, url) = (lenient(folder.path()), &server.url);
    let refuse = |command: Command| {
        let complaint = refusal(&mut command.into());
        assert!(!complaint.contains(PASSWORD), "{complaint}");
        complaint
    };
    let without_certificate = url.split("&sslrootcert").next().unwrap();
    for (url, cause) in [
        (url.replace("postgres://", "mysql://"), "must be a URL"),
        (url.replace("@127.0.0.1:", "@127.0.0.1:port"), "must be a URL"),
        (url.replace(PASSWORD, &format!("in{PASSWORD}")), "authentication failed"),
        (url.replace("verify-full", "disable"), "no encryption"),
        (without_certificate.into(), "certificate"),
    ] {
        assert!(refuse(worker(&url, &file)).contains(cause), "{cause}");
    }

    let out = folder.path().join("out");
    let mut first = start(server.coordinator(&out, ""), folder.path().join("log"));
    wait_for("the campaign", || summary(&out).get("cases").cloned());
    assert!(refuse(server.coordinator(&folder.path().join("other"), "")).contains("another campaign"));
    server.query("UPDATE warpsmith.campaigns SET generator = generator + 1");
    assert!(refuse(worker(url, &file)).contains("install the same release"));
    first.signal("INT");
    assert_eq!(first.exit_code(), Some(0));

    succeed(&mut server.control("stop"));
    assert!(refuse(server.coordinator(&out, "")).contains("cannot use the database"));
    succeed(&mut server.control("start"));
}

#[test]
fn a_killed_coordinator_resumes_and_its_corpus_reaches_the_worker() {
    let (server, folder) = (Server::start(), tempdir().unwrap());
    let [out, kernels, log] = ["out", "kernels", "log"].map(|name| folder.path().join(name));
    fs::create_dir(&kernels).unwrap();
    fs::write(kernels.join("plain.cl"), "kernel void k(global int *out) { out[0] = 1; } // fault_abort")
        .unwrap();
    fs::write(kernels.join("needy.cl"), "#include \"common.h\"\nkernel void k() {}").unwrap();
    let coordinator = || {
        let mut command =
            server.coordinator(&out, "--profile mutants --seed 1 --cases 16 --no-adapt --lease 4s");
        command.arg("--corpus").arg(&kernels);
        command
    };
    let mut lender = Running::start(&mut worker(&server.url, &declare_only(folder.path(), FAULTY)));
    let killed = start(coordinator(), log.clone());
    wait_for("a finding", || has_said(&log, "new finding"));
    drop(killed);
    assert!(succeed(&mut coordinator()).contains("workers will not get 1 of the corpus's kernels"));
    assert_eq!((lender.exit_code(), &summary(&out)["cases"]), (Some(0), &16.into()));
    assert!(findings(&out).iter().any(|finding| finding["verdict"] == "crash"));
    assert_eq!(server.query("SELECT count(*) FROM warpsmith.reports"), "0");
}

#[test]
fn the_fleet_benchmark_keeps_a_few_workers_busy() {
    let settings = [("PORT", free_port()), ("LEASE", "3s".into()), ("LENGTH", "3s".into())];
    let load: Value = serde_json::from_str(&stdout(script("bench-fleet").arg("5").envs(settings))).unwrap();
    assert!(load["workers"] == 5 && load["jobs_per_second"].as_f64() > Some(0.0), "{load}");
}

#[test]
fn the_soak_script_measures_a_short_campaign() {
    let folder = tempdir().unwrap();
    let output = script("soak")
        .args(["6", "--jobs", "1", "--profile", "integer", "--targets-file"])
        .arg(lenient(folder.path()))
        .output()
        .unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    let memory = table.lines().find_map(|line| line.strip_prefix("main-process")).expect(&table);
    assert!(memory.split_whitespace().all(|figure| figure.parse::<f64>().unwrap() > 0.0), "{table}");
}
