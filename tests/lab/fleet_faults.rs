//! A fleet whose jobs kill their workers, or whose links die without a word.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use tempfile::tempdir;

use crate::campaign::{Running, lenient, succeed, summary, wait_for};
use crate::fleet::{Server, free_port, has_said, script, start, stdout, worker};
use crate::support::{FAULTY, declare_only};

#[test]
fn a_job_that_three_workers_die_with_is_set_aside_and_shown_and_done_on_resuming() {
    let (server, folder) = (Server::start(), tempdir().unwrap());
    let (out, flags) =
        (folder.path().join("out"), "--profile mutants --seed 1 --cases 2 --no-adapt --lease 2s");
    let stuck = declare_only(folder.path(), &format!("{FAULTY}env.FAULT = 'fault_sleep'\n"));
    let mut coordinator = start(server.coordinator(&out, flags), folder.path().join("log"));
    wait_for("the campaign", || summary(&out).get("cases").cloned());
    let mut holders = BTreeSet::new();
    while holders.len() < 3 {
        let mut command = worker(&server.url, &stuck);
        let _killed_on_drop = Running::start(command.args(["--deadline", "1h"]).env("TMPDIR", folder.path()));
        wait_for("a worker to take the job", || {
            let holder = server.query("SELECT locked_by FROM warpsmith_queue.jobs");
            (!holder.is_empty() && holders.insert(holder)).then_some(())
        });
    }
    assert_eq!(coordinator.exit_code(), Some(0));
    let figures = summary(&out);
    assert_eq!((&figures["cases"], &figures["incidents"][0]["kind"]), (&0.into(), &"set-aside".into()));
    let page = fs::read_to_string(out.join("report.html")).unwrap();
    assert!(page.contains("1 × job set aside: faulty.") && page.contains("while trying the mutants seeds"));

    let _healthy = Running::start(&mut worker(&server.url, &declare_only(folder.path(), FAULTY)));
    succeed(&mut server.coordinator(&out, flags));
    assert_eq!(summary(&out)["cases"], 2);
}

/// Relays connections to a port on loopback. When the counter goes up, those that are open stay so, and pass nothing.
fn relay(port: &str) -> (String, Arc<AtomicU32>) {
    let (listener, cuts) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicU32::new(0)));
    let (address, server, shared) =
        (listener.local_addr().unwrap(), format!("127.0.0.1:{port}"), cuts.clone());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (server, born) = (TcpStream::connect(&server).unwrap(), shared.load(Ordering::Relaxed));
            for ends in [[&client, &server], [&server, &client]] {
                let ([mut from, mut to], cuts) = (ends.map(|end| end.try_clone().unwrap()), shared.clone());
                thread::spawn(move || {
                    let mut bytes = [0; 16 << 10];
                    while let Ok(length @ 1..) = from.read(&mut bytes) {
                        if cuts.load(Ordering::Relaxed) == born {
                            let _ = to.write_all(&bytes[..length]);
                        }
                    }
                });
            }
        }
    });
    (address.port().to_string(), cuts)
}

#[test]
fn links_that_fall_silent_are_noticed_and_replaced() {
    let (server, folder) = (Server::start(), tempdir().unwrap());
    let (port, cuts) = relay(&server.port);
    let url = server.url.replace(&format!(":{}/", server.port), &format!(":{port}/"));
    let [out, coordinator_log, worker_log] =
        ["out", "coordinator", "worker"].map(|name| folder.path().join(name));
    let mut command = crate::campaign::campaign(&out, "--profile mutants --lease 4s --jobs 0 --db");
    command.arg(&url);
    let mut coordinator = start(command, coordinator_log.clone());
    let mut lender = start(worker(&url, &lenient(folder.path())), worker_log.clone());
    wait_for("the worker", || has_said(&worker_log, "joined the campaign"));

    cuts.fetch_add(1, Ordering::Relaxed);
    for log in [&coordinator_log, &worker_log] {
        wait_for("the silence", || has_said(log, "waiting for the database: it does not answer"));
        wait_for("a new link", || has_said(log, "the database is back"));
    }
    let last_report =
        || server.query("SELECT last_value FROM warpsmith.reports_id_seq").parse::<u64>().unwrap();
    let before = last_report();
    wait_for("more work", || (last_report() > before + 2).then_some(()));
    coordinator.signal("INT");
    assert_eq!([coordinator.exit_code(), lender.exit_code()], [Some(0); 2]);
}

#[test]
fn a_few_random_kills_lose_nothing() {
    let said = stdout(script("bench-kills").arg("6").envs([("PORT", free_port()), ("CASES", "24".into())]));
    assert!(said.ends_with("the same findings, and no failure lost"), "{said}");
}
