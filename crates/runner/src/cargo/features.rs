use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::Package;
use cargo_metadata::cargo_platform::{Cfg, CfgExpr};

use super::build::rustc;
use super::built::Built;
use crate::{Bench, Fate};

/// The `cfg` values of the machine that we build for.
pub fn host(bench: &Bench) -> Result<Vec<Cfg>> {
    let job = rustc(bench).args(["--print=cfg"]);
    let printed = unnoticed_process::output(&job, &[])?.stdout;
    Ok(String::from_utf8_lossy(&printed).lines().filter_map(|line| line.parse().ok()).collect())
}

/// Why code under these conditions was left out, and which features would bring it in.
pub fn explain(package: &Package, built: &Built, host: &[Cfg], conditions: &[String]) -> Fate {
    let units: Vec<_> = built.artifacts.iter().filter(|it| it.package_id == package.id).collect();
    if units.is_empty() {
        // No test that runs links it, which a real edit will bear out.
        return Fate::NeedsEdit;
    }
    let on: BTreeSet<_> = units.iter().flat_map(|unit| &unit.features).collect();
    let off: Vec<_> =
        package.features.keys().filter(|it| !on.contains(it) && *it != "default").collect();
    let expressions: Vec<CfgExpr> = conditions.iter().filter_map(|it| it.parse().ok()).collect();
    let holds_with = |more: &[&String]| {
        let features =
            on.iter().chain(more).filter_map(|name| format!("feature = \"{name}\"").parse().ok());
        let values: Vec<Cfg> = host.iter().cloned().chain(features).collect();
        expressions.iter().all(|expression| expression.matches(&values))
    };
    let not_built = |why: String, features: &[&String]| Fate::NotBuilt {
        why,
        features: features.iter().map(|it| (*it).clone()).collect(),
    };
    if holds_with(&[]) {
        // A macro or `required-features` keeps it out, so any feature may be the one.
        let unbuilt =
            package.targets.iter().filter(|it| it.is_bin()).flat_map(|it| &it.required_features);
        let required: Vec<_> = unbuilt.filter(|name| off.contains(name)).collect();
        let why = "no target that is built includes it".to_owned();
        return not_built(why, if required.is_empty() { &off } else { &required });
    }
    let mentioned: Vec<_> = off
        .into_iter()
        .filter(|name| conditions.iter().any(|it| it.contains(&format!("\"{name}\""))))
        .collect();
    let mut choices = mentioned.chunks(1).chain([&mentioned[..]]);
    not_built(
        format!("cfg({})", conditions.join(", ")),
        choices.find(|it| holds_with(it)).unwrap_or_default(),
    )
}
