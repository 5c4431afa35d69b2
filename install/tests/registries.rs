//! Installs small packages from the real registries.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use tempfile::tempdir;
use warpsmith_install::{DEBIAN, Installer, Package, Progress, RUN, WHEELS, versions};

fn visible(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name != ".lock").collect()
}

#[test]
fn one_folder_takes_packages_of_each_registry_and_a_failure_leaves_it_whole() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("a mix");
    let stages = Mutex::new(Vec::new());
    let listener = |progress: Progress| stages.lock().unwrap().push(progress.stage.to_owned());
    let packages = [
        Package::conda("zlib").version("1.3"),
        Package::debian("hello"),
        Package::wheel("six").version("1.16"),
    ];

    let mut installer = Installer::new(parent.path(), &listener).unwrap();
    assert!(installer.install("a mix", &packages).unwrap());
    assert!(!installer.install("a mix", &packages).unwrap());
    let refusal =
        installer.install("a mix", &[Package::conda("zlib").version("99")]).unwrap_err().to_string();
    assert!(refusal.contains("zlib 99"), "{refusal}");
    drop(installer);

    assert_eq!(visible(parent.path()), ["a mix"]);
    let relocated = fs::read_to_string(folder.join("lib/pkgconfig/zlib.pc")).unwrap();
    assert!(relocated.contains(&format!("prefix={}\n", folder.display())), "{relocated}");
    assert!(folder.join(WHEELS).join("six.py").exists());
    let mut hello = Command::new(folder.join(RUN));
    hello.arg(folder.join(DEBIAN).join("usr/bin/hello"));
    assert_eq!(hello.env("LC_ALL", "C").output().unwrap().stdout, b"Hello, world!\n");
    let versions = versions(&folder);
    assert!(
        versions["zlib"].starts_with("1.3") && versions["six"] == "1.16.0" && versions.contains_key("libc6")
    );
    for stage in ["fetching from conda-forge", "fetching from Debian", "fetching from PyPI"] {
        assert!(stages.lock().unwrap().iter().any(|it| it == stage), "{stage}");
    }
}

#[test]
fn of_two_at_once_one_installs_and_what_a_killed_one_left_goes() {
    let parent = tempdir().unwrap();
    fs::create_dir_all(parent.path().join(".installing/new/half")).unwrap();
    let install = || {
        let mut installer = Installer::new(parent.path(), &|_| {}).unwrap();
        installer.install("six", &[Package::wheel("six").version("1.16")]).unwrap()
    };
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(install);
        (install(), other.join().unwrap())
    });
    assert_ne!(first, second);
    assert_eq!(visible(parent.path()), ["six"]);
    assert!(!parent.path().join("six/half").exists());
}

#[test]
fn a_prefix_that_another_conda_client_made_is_kept() {
    let parent = tempdir().unwrap();
    let records = parent.path().join("pocl/conda-meta");
    fs::create_dir_all(&records).unwrap();
    fs::write(records.join("pocl-cpu-7.1-h0_2.json"), "{}").unwrap();
    let mut installer = Installer::new(parent.path(), &|_| {}).unwrap();
    assert!(!installer.install("pocl", &[Package::conda("pocl-cpu").version("7.1")]).unwrap());
}
