//! Where jobs can write.

use std::path::{PathBuf, absolute};
use std::{env, fs};

use unnoticed_process::{Confinement, Warden};

use crate::support::*;

crate::scenarios![
    writes_are_confined,
    a_checkout_inside_a_cache_or_the_temp_folder_stays_protected,
    a_temp_folder_in_the_checkout_stays_protected,
    a_missing_or_root_home_protects_nothing_more,
    a_relative_path_cannot_reach_under_the_confinement,
];

pub fn confined(protected: &[&str], writable: &[&str]) -> Warden {
    let paths = |paths: &[&str]| paths.iter().map(PathBuf::from).collect();
    let confinement =
        Confinement { protected: paths(protected), writable: paths(writable), sealed_to: None };
    fs::write("log", "").unwrap();
    let warden = Warden::start(&confinement, None, 0).unwrap();
    assert_eq!(warden.weakness(), None);
    warden
}

/// The entries of `folders` in which a job can make a file.
fn writable_among(warden: &Warden, folders: &str) -> String {
    let script = format!("for f in {folders}; do touch $f/new 2>/dev/null && echo $f; done; :");
    Vec::from_iter(printed(warden, &script).lines()).join(" ")
}

pub fn writes_are_confined() {
    prepare(
        "mkdir -p shop/out shop/gen/kept shop/gen/free other home/.cargo/bin home/.npm home/tmp home/listed
         echo old | tee shop/file home/.profile home/.cargo/config.toml home/notes >/dev/null
         ln -s shop link; ln -s home home-link",
    );
    set_variable("HOME", absolute("home-link").unwrap());
    set_variable("TMPDIR", absolute("home/tmp").unwrap());
    let warden = confined(
        &["link", "shop/gen/kept", "missing"],
        &["shop/out", "shop/gen", "home/listed", "home/notes", "home/missing"],
    );

    let open = "other shop/out shop/gen/free home/listed home/tmp home/.cache home/.npm home/.cargo/registry";
    let closed = "shop link shop/gen/kept home home-link home/.cargo home/.cargo/bin";
    assert_eq!(writable_among(&warden, &format!("{open} {closed}")), open);
    for file in ["shop/file", "home/.profile", "home/.cargo/config.toml"] {
        for harm in ["echo new >F", "echo new >>F", "rm -f F", "mv F other", "ln F other/hard"] {
            assert!(!run(&warden, &harm.replace('F', file)).success(), "{harm} {file}");
            assert_eq!(printed(&warden, &format!("cat {file}")), "old\n");
        }
    }
    printed(&warden, "set -e; echo new >home/notes; : >>home/.cargo/.package-cache");
    printed(&warden, "set -e; cd other; mkdir a b; touch a/f; ln a/f b/f; mv a b; chmod 700 b");
    prepare("touch shop/ours home/ours; id -u >ids; id -g >>ids");
    assert_eq!(printed(&warden, "id -u; id -g"), read("ids"));
}

pub fn a_checkout_inside_a_cache_or_the_temp_folder_stays_protected() {
    prepare("mkdir -p home/.cache/shop home/.cache/tool temp/shop temp/tool");
    set_variable("TMPDIR", absolute("temp").unwrap());
    let warden = confined(&["home/.cache/shop", "temp/shop"], &["temp"]);
    assert_eq!(writable_among(&warden, "home/.cache/* temp/*"), "home/.cache/tool temp/tool");
}

fn a_temp_folder_in_the_checkout_stays_protected() {
    prepare("mkdir -p home/tmp other");
    set_variable("TMPDIR", absolute("home/tmp").unwrap());
    assert_eq!(writable_among(&confined(&["home"], &[]), "home home/tmp other"), "other");
    assert!(!fs::exists("home/.cache").unwrap());
}

fn a_missing_or_root_home_protects_nothing_more() {
    prepare("mkdir shop other");
    for home in [absolute("missing").unwrap(), "/".into()] {
        set_variable("HOME", home);
        assert_eq!(writable_among(&confined(&["shop"], &[]), "shop other"), "other");
    }
    assert!(!fs::exists("missing").unwrap());
}

fn a_relative_path_cannot_reach_under_the_confinement() {
    prepare("mkdir -p shop/out");
    env::set_current_dir("shop").unwrap();
    assert_eq!(writable_among(&confined(&["."], &["out", "log"]), ". out"), "out");
}
