//! Starts a command. It stays on the standard library's `posix_spawn` path, which rules out `pre_exec` and a program
//! that is found through `PATH`: forking a large server is several times slower.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::Stdio,
    sync::LazyLock,
};

use jobgrid_model::template::to_text;
use rustix::{fs::Access, process::Pid};
use tokio::{
    net::unix::pipe,
    process::{Child, Command},
};

use super::workspace;
use crate::Job;

type Variables<'a> = BTreeMap<&'a str, OsString>;

/// All that a command sees of the server's own environment.
static INHERITED: LazyLock<Variables<'static>> = LazyLock::new(|| {
    let names = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"];
    let mut variables: Variables = names.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect();
    variables.entry("PATH").or_insert_with(|| "/usr/local/bin:/usr/bin:/bin".into());
    variables
});

/// The keywords and builtins of dash, bash and BusyBox, any of which `/bin/sh` may be.
const SHELL_WORDS: &str = ". : alias bg bind break builtin caller case cd chdir command compgen complete compopt \
    continue coproc declare dirs disown do done echo elif else enable esac eval exec exit export false fc fg fi for \
    function getopts hash help history if in jobs kill let local logout mapfile popd printf pushd pwd read readarray \
    readonly return select set shift shopt source suspend test then time times trap true type typeset ulimit umask \
    unalias unset until wait while";

pub(super) struct Launched {
    pub child: Child,
    /// Standard output and standard error share one pipe, which keeps them in order.
    pub output: pipe::Receiver,
    pub group: Pid,
}

pub(super) fn launch(command: &str, job: &Job) -> Result<Launched, String> {
    let variables = variables(job);
    if let Some((name, _)) = variables.iter().find(|(_, value)| value.as_encoded_bytes().contains(&0)) {
        return Err(format!("`{name}` holds a NUL character, which an environment variable can't"));
    }
    let start = |program: &Path, words: &[&str]| spawn(program, words, &variables, &job.workspace);
    // Whatever can't be started directly is left to the shell, with its own messages and exit codes.
    let direct =
        plain_words(command).and_then(|words| start(&find_program(words[0], &variables["PATH"])?, &words).ok());
    direct.map_or_else(|| start(Path::new("/bin/sh"), &["/bin/sh", "-c", "--", command]), Ok).map_err(|error| {
        let hint = match error.kind() {
            io::ErrorKind::ArgumentListTooLong => "; it or one of its variables is too long, so pass that in a file",
            _ => "",
        };
        format!("the command can't be started: {error}{hint}")
    })
}

fn variables(job: &Job) -> Variables<'_> {
    let of_run = |expression| to_text(&job.scope.eval(expression).unwrap_or_default()).into();
    let mut variables: Variables = INHERITED.clone();
    variables.extend(job.scope.params().map(|(name, value)| (name.as_str(), to_text(value).into())));
    variables.extend(job.env.iter().map(|(name, value)| (name.as_str(), value.into())));
    variables.extend([
        ("PWD", job.workspace.clone().into()),
        (workspace::OUTPUT_VARIABLE, workspace::output_file(&job.workspace).into()),
        ("JOBGRID_RUN_ID", of_run("run.id")),
        ("JOBGRID_RUN_DATE", of_run("run.date")),
    ]);
    if job.scope.chain_links > 0 {
        variables.extend([
            ("JOBGRID_CHAIN", job.scope.chain_links.to_string().into()),
            (jobgrid_model::chain::CHAIN_HEADER_VARIABLE, job.scope.chain_header.clone().into()),
        ]);
    }
    variables
}

/// The words of a command for which the shell would do nothing but start one program.
fn plain_words(command: &str) -> Option<Vec<&str>> {
    let command = command.trim_matches([' ', '\t', '\n']);
    if !command.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" \t_-./,:+@=".contains(&byte)) {
        return None;
    }
    let words: Vec<_> = command.split_ascii_whitespace().collect();
    let first = *words.first()?;
    (!first.contains('=') && !SHELL_WORDS.split(' ').any(|word| word == first)).then_some(words)
}

fn find_program(name: &str, path: &OsStr) -> Option<PathBuf> {
    if name.contains('/') {
        return name.starts_with('/').then(|| name.into());
    }
    let folders = std::env::split_paths(path).take_while(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|file| rustix::fs::access(file, Access::EXEC_OK).is_ok())
}

fn spawn(program: &Path, words: &[&str], variables: &Variables, folder: &Path) -> io::Result<Launched> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    let output = pipe::Receiver::from_owned_fd_unchecked(reader.into())?;
    let child = Command::new(program)
        .arg0(words[0])
        .args(&words[1..])
        .env_clear()
        .envs(variables)
        .current_dir(folder)
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed())).ok_or(io::ErrorKind::NotFound)?;
    Ok(Launched { child, output, group })
}
