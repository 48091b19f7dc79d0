//! The ways in which a mutation tester goes wrong, each tried on the real program.

mod disruptions;
mod report;
mod scenario;
mod shop;

/// One test for each file in `fixtures`.
macro_rules! fixtures {
    ($($folder:literal: $($name:ident)*;)*) => {
        $($(
            #[test]
            fn $name() {
                let name = stringify!($name).replace('_', "-");
                scenario::hold(&format!("fixtures/{}/{name}.toml", $folder));
            }
        )*)*

        #[test]
        fn every_fixture_is_listed() {
            $(
                let files = std::fs::read_dir(concat!("fixtures/", $folder)).unwrap();
                assert_eq!(files.count(), [$(stringify!($name)),*].len(), $folder);
            )*
        }
    };
}

fixtures! {
    "hazards":
        cargo_settings child_processes code_not_compiled code_without_mutants compile_time_hang
        contamination damage_to_the_checkout doctests encodings git_settings ignored_inputs
        import_time_code instrumentation_shows new_or_broken_syntax noise nothing_measured orphans
        output_floods outside_paths_and_links pytest_sessions runaway_memory runner_exit_status
        shared_setup snapshots_and_source_text stale_results strict_lints submodules_and_lfs
        tests_elsewhere threads_and_fork timeouts_from_load unmutated_copy_loaded unsteady_tests
        unswitchable_mutants unusual_diff_entries version_from_git workers_collide wrong_base;
    "findings":
        lost_kills never_differs not_asserted not_reached repair_of_a_red_base weak_tests;
    "promises":
        commits_to_tests_alone corrupt_cache every_path_agrees gate_of_the_base head_start limits
        nothing_slips_past red_on_the_base secrets several_projects writable_paths;
}
