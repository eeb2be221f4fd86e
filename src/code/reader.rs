//! Asking git about a checkout, without running any program that the repository's own config names.
//!
//! A harness lets `aboard` out of its sandbox, and an agent can make a repository with any config that it likes.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::TRAILER;
use crate::api::{Error, Result};
use crate::git::{self, Checkout};
use crate::home::program;
use crate::model::task::is_commit_id;

const TIMEOUT: Duration = Duration::from_mins(1);
const PLAIN_DIFF: [&str; 4] = ["--no-ext-diff", "--no-textconv", "--find-renames", "--ignore-submodules=dirty"];

pub struct Reader {
    top: PathBuf,
    index: PathBuf,
    /// The filters that the repository defines, as `filter.NAME`.
    own_filters: Vec<String>,
    has_own_merge_driver: bool,
}

#[derive(Clone, Copy)]
pub enum DiffForm {
    Patch,
    /// A line for each file.
    Stat,
    /// The paths alone, each ended by a NUL.
    Names,
}

pub struct Diff {
    pub text: String,
    /// There was more than was asked for.
    pub is_cut: bool,
}

impl Diff {
    /// Of [`DiffForm::Names`].
    pub fn paths(&self) -> Vec<String> {
        self.text.split_terminator('\0').map(str::to_owned).collect()
    }
}

impl Reader {
    pub fn of(checkout: &Checkout) -> Result<Reader> {
        let programs = r"^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$";
        let listing = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", programs];
        let listed = git::ask(&checkout.top, &listing)?.unwrap_or_default();
        let fields: Vec<&str> = listed.split_terminator('\0').collect();
        let own = fields.as_chunks().0.iter().filter(|[scope, _]| matches!(*scope, "local" | "worktree"));
        let sections = own.filter_map(|[_, key]| Some(key.rsplit_once('.')?.0.to_owned()));
        let (own_filters, drivers): (Vec<String>, Vec<String>) = sections.partition(|it| it.starts_with("filter."));
        let index = checkout.git_dir.join("index");
        Ok(Reader { top: checkout.top.clone(), index, own_filters, has_own_merge_driver: !drivers.is_empty() })
    }

    fn command(&self) -> Command {
        let mut settings = vec![("core.quotePath".to_owned(), "false")];
        for filter in &self.own_filters {
            settings.extend(["clean", "smudge", "process", "required"].map(|key| (format!("{filter}.{key}"), "")));
        }
        let mut command = git::command(&self.top);
        // Not with `-c`, which cannot give a key that has `=` in it.
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (at, (key, value)) in settings.into_iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{at}"), key).env(format!("GIT_CONFIG_VALUE_{at}"), value);
        }
        // A partial clone would fetch what it lacks, through a program of its choice.
        command.env("GIT_ALLOW_PROTOCOL", "none").env("GIT_NO_REPLACE_OBJECTS", "1");
        command
    }

    fn run(&self, command: &mut Command) -> Result<String> {
        program::run(command, "", TIMEOUT).map_err(|why| git::failed(&self.top, &why))
    }

    /// The exit code and the output of a command whose code is its answer.
    fn ask(&self, arguments: &[&str]) -> Option<(i32, String)> {
        let finished = program::run_to_end(self.command().args(arguments), "", TIMEOUT).ok()?;
        Some((finished.status?.code()?, finished.stdout))
    }

    /// The commit that a command prints. None if it fails.
    fn ask_for_commit(&self, arguments: &[&str]) -> Option<String> {
        self.ask(arguments).filter(|(code, _)| *code == 0).map(|(_, commit)| commit.trim().to_owned())
    }

    pub fn commit_of(&self, revision: &str) -> Option<String> {
        self.ask_for_commit(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
    }

    pub fn tip_of(&self, branch: &str) -> Option<String> {
        // Anything but a branch's own name is refused here, such as `main~3`.
        self.ask_for_commit(&["show-ref", "--verify", "--hash", &git::branch_ref(branch)])
    }

    /// A base's tip as it is to be compared with `commit`. Where the base has squashed some of that commit's history,
    /// this is a made-up commit with the tip's files that has those commits in its history too. Without it git would
    /// take them for new work: it would find false conflicts, and miss the removal of what they added.
    pub fn tip_for(&self, base: &str, commit: &str) -> Option<String> {
        let tip = self.tip_of(base)?;
        let format = format!("--format=%(trailers:key={TRAILER},valueonly)");
        let listing =
            ["rev-list", "--first-parent", "--no-merges", &format, "--end-of-options", &format!("{commit}..{tip}")];
        let listed = self.ask(&listing).map(|(_, printed)| printed).unwrap_or_default();
        let is_squashed_part = |named: &&str| is_commit_id(named) && *named != commit && self.is_in(named, commit);
        let squashed: Vec<&str> = listed.lines().filter(is_squashed_part).collect();
        if squashed.is_empty() {
            return Some(tip);
        }
        let mut make_up = self.command();
        for role in ["AUTHOR", "COMMITTER"] {
            make_up
                .env(format!("GIT_{role}_NAME"), "aboard")
                .env(format!("GIT_{role}_EMAIL"), "aboard@example.invalid");
        }
        make_up.args(["commit-tree", "--no-gpg-sign", "-m", "Squashed", "-p", &tip]);
        make_up.args(squashed.into_iter().flat_map(|parent| ["-p", parent]));
        Some(self.run(make_up.arg(format!("{tip}^{{tree}}"))).map_or(tip, |made| made.trim().to_owned()))
    }

    /// The newest commit that both have in their history.
    pub fn fork_point(&self, one: &str, other: &str) -> Option<String> {
        self.ask_for_commit(&["merge-base", "--end-of-options", one, other])
    }

    /// Whether `commit` is `tip`, or is in its history. False for a commit that is not here.
    pub fn is_in(&self, commit: &str, tip: &str) -> bool {
        self.ask(&["merge-base", "--is-ancestor", "--end-of-options", commit, tip]).is_some_and(|(code, _)| code == 0)
    }

    /// The paths that would conflict in a merge of two commits. None if git cannot tell, as before version 2.38.
    pub fn conflicts(&self, one: &str, other: &str) -> Option<Vec<String>> {
        if self.has_own_merge_driver {
            return None;
        }
        let asked =
            ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", "--end-of-options", one, other];
        let (code, printed) = self.ask(&asked)?;
        // The first field is the merged tree.
        let paths: Vec<String> = printed.split_terminator('\0').skip(1).map(str::to_owned).collect();
        (code == 0 || (code == 1 && !paths.is_empty())).then_some(paths)
    }

    /// The files to which the change from one commit to another adds all three markers of a conflict.
    pub fn with_conflict_markers(&self, from: &str, to: &str) -> Vec<String> {
        let check = [&["diff-tree", "-r", "--check"], &PLAIN_DIFF[..], &["--end-of-options", from, to, "--"]].concat();
        let printed = self.ask(&check).map(|(_, printed)| printed).unwrap_or_default();
        // As in "src/cart.py:12: leftover conflict marker". One alone may be the underline of a heading.
        let marked =
            printed.lines().filter_map(|line| line.strip_suffix(": leftover conflict marker")?.rsplit_once(':'));
        let paths: Vec<&str> = marked.map(|(path, _line)| path).collect();
        paths.chunk_by(PartialEq::eq).filter(|marks| marks.len() >= 3).map(|marks| marks[0].to_owned()).collect()
    }

    /// The paths with changes that are in no commit. A new folder counts as one.
    pub fn uncommitted(&self) -> Result<Vec<String>> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];
        let printed = self.run(self.command().args(status).arg("--ignore-submodules=dirty"))?;
        Ok(printed.split_terminator('\0').filter_map(|entry| Some(entry.get(3..)?.to_owned())).collect())
    }

    /// How many files differ between two commits, and how many lines were added and removed.
    pub fn counts(&self, from: &str, to: &str) -> Result<[u32; 3]> {
        let mut command = self.command();
        command.args(["diff-tree", "-r", "--shortstat"]).args(PLAIN_DIFF).args(["--end-of-options", from, to, "--"]);
        // As in " 2 files changed, 3 insertions(+)", where a count of 0 is left out.
        let printed = self.run(&mut command)?;
        let count = |noun| printed.split(',').find(|it| it.contains(noun))?.split_whitespace().next()?.parse().ok();
        Ok(["file", "insertion", "deletion"].map(|noun| count(noun).unwrap_or(0)))
    }

    pub fn diff(&self, from: &str, to: &str, form: DiffForm, max_bytes: usize) -> Result<Diff> {
        self.read_diff(self.command().args(["diff-tree", "-r"]), &[from, to], form, max_bytes)
    }

    /// From a commit to the files as they are now, new ones included.
    pub fn diff_so_far(&self, from: &str, form: DiffForm, max_bytes: usize) -> Result<Diff> {
        // New files are listed in a copy of the index, so that the agent's own stays as it is.
        let folder = tempfile::tempdir().map_err(Error::internal)?;
        let index = folder.path().join("index");
        copy_with_its_time(&self.index, &index).map_err(Error::file(&self.index))?;
        let with_copy = || {
            let mut command = self.command();
            command.env("GIT_INDEX_FILE", &index).args(["-c", "core.sparseCheckout=false"]);
            command
        };
        let new = self.run(with_copy().args(["ls-files", "-z", "--others", "--exclude-standard"]))?;
        // A repository inside this one is listed as a folder, and git cannot add it before it has a commit.
        let new: String = new.split_inclusive('\0').filter(|it| it.ends_with('\0') && !it.ends_with("/\0")).collect();
        if !new.is_empty() {
            let add =
                ["--literal-pathspecs", "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"];
            program::run(with_copy().args(add), &new, TIMEOUT).map_err(|why| git::failed(&self.top, &why))?;
        }
        self.run(with_copy().args(["update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"]))?;
        self.read_diff(with_copy().arg("diff-index"), &[from], form, max_bytes)
    }

    fn read_diff(&self, command: &mut Command, commits: &[&str], form: DiffForm, max_bytes: usize) -> Result<Diff> {
        let output = tempfile::NamedTempFile::new().map_err(Error::internal)?;
        command.args(PLAIN_DIFF).args(match form {
            DiffForm::Patch => &["--patch", "--full-index"][..],
            DiffForm::Stat => &["--stat=100"],
            DiffForm::Names => &["--name-only", "--no-renames", "-z"],
        });
        self.run(command.arg("--output").arg(output.path()).arg("--end-of-options").args(commits).arg("--"))?;
        let mut bytes = Vec::new();
        output.as_file().take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(Error::file(output.path()))?;
        let is_cut = bytes.len() > max_bytes;
        if is_cut {
            bytes.truncate(bytes[..max_bytes].iter().rposition(|byte| b"\n\0".contains(byte)).map_or(0, |at| at + 1));
        }
        Ok(Diff { text: String::from_utf8_lossy(&bytes).into_owned(), is_cut })
    }
}

/// git distrusts what an index says of files that are as new as the index itself. A newer copy would hide such an edit.
fn copy_with_its_time(from: &Path, to: &Path) -> std::io::Result<()> {
    let modified = from.metadata()?.modified()?;
    std::fs::copy(from, to)?;
    std::fs::File::options().write(true).open(to)?.set_modified(modified)
}
