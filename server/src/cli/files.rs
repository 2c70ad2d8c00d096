//! Workflow files on this machine.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use jobgrid_model::{Graph, Problem, Workflow, file, limits, validate::Known, wording::counted};

use super::{Exit, print};

pub(super) struct WorkflowFile {
    path: PathBuf,
    text: String,
    pub workflow: Workflow,
}

impl WorkflowFile {
    /// Gives nothing after printing the file's problems.
    pub fn read(path: &Path) -> Option<Self> {
        let read = read_text(path).and_then(|text| Ok((file::read(&text, &Known::default())?, text)));
        let (workflow, text) = read.inspect_err(|problems| print_problems(path, problems)).ok()?;
        Some(Self { path: path.to_owned(), text, workflow })
    }

    /// Reads every file before giving up, so that all their problems show at once.
    pub fn read_all(paths: &[PathBuf]) -> Option<Vec<Self>> {
        paths.iter().map(|path| Self::read(path)).collect::<Vec<_>>().into_iter().collect()
    }

    /// Prints problems that were found later, on their lines.
    pub fn report(&self, problems: Vec<Problem>) {
        print_problems(&self.path, &file::locate(&self.text, &self.workflow, problems));
    }
}

pub(super) fn validate(paths: &[PathBuf]) -> Exit {
    let mut exit = Exit::Success;
    for path in paths {
        match WorkflowFile::read(path) {
            Some(WorkflowFile { workflow, .. }) => {
                let (shape, steps) = (Graph::new(&workflow).shape(), counted(workflow.steps.len() as u64, "step"));
                print(format_args!("{}: valid ({shape}, {steps})", path.display()));
            }
            None => exit = Exit::InvalidInput,
        }
    }
    exit
}

fn read_text(path: &Path) -> Result<String, Vec<Problem>> {
    let mut bytes = Vec::new();
    let problem = |message: String| vec![Problem::new(None, "", message)];
    let limited = |opened: File| opened.take(limits::WORKFLOW_BYTES as u64 + 1).read_to_end(&mut bytes);
    file::check_size(File::open(path).and_then(limited).map_err(|error| problem(error.to_string()))?)
        .map_err(|p| vec![p])?;
    String::from_utf8(bytes).map_err(|_| problem("the file is not UTF-8 text; save it as UTF-8".to_owned()))
}

fn print_problems(path: &Path, problems: &[Problem]) {
    problems.iter().for_each(|problem| eprintln!("{}: {problem}", path.display()));
}
