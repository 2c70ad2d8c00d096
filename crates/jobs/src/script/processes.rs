//! What Linux's `/proc` says about processes. Where there is none, these find nothing.

use std::{
    ffi::OsStr,
    fs::{self, File},
    os::unix::{ffi::OsStrExt, fs::FileExt},
    path::PathBuf,
    sync::LazyLock,
    time::Duration,
};

use rustix::process::{Pid, WaitId, WaitIdOptions, getpid, test_kill_process, waitid};

/// With more IDs to try than this, listing all processes is no slower.
const FEW_IDS: i32 = 500;

pub(super) struct Process {
    pub id: Pid,
    pub parent: Option<Pid>,
    pub group: Pid,
    /// In ticks since boot. It tells a process from a later one with the same ID.
    pub started: u64,
}

impl Process {
    /// Nothing for a process that has ended, or for a kernel thread.
    pub fn read(id: Pid) -> Option<Self> {
        let status = status(id)?;
        let pid = |field: usize| parse_id(status.get(field)?);
        // A process whose first thread has ended shows as a zombie, though its other threads go on.
        let has_ended = matches!(status.first()?.as_str(), "Z" | "X") && status.get(17)?.parse::<u32>().ok()? <= 1;
        (!has_ended).then_some(Self { id, parent: pid(1), group: pid(2)?, started: status.get(19)?.parse().ok()? })
    }

    /// A path in the environment that the process started with.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        let read = || fs::read(format!("/proc/{}/environ", self.id)).ok();
        let mut environment = read()?;
        // It reads as empty while the process is loading a new program, and until then its end is given as 0.
        for _ in 0..200 {
            if !environment.is_empty() {
                break;
            }
            let is_loading = Self::read(self.id).and(status(self.id))?.get(48)? == "0";
            environment = read()?;
            if !is_loading {
                break;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        let mut entries = environment.split(|&byte| byte == 0);
        let value = entries.find_map(|entry| entry.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
        Some(OsStr::from_bytes(value).into())
    }
}

/// The fields of `/proc/ID/stat` that follow the program's name.
fn status(id: Pid) -> Option<Vec<String>> {
    let line = fs::read(format!("/proc/{id}/stat")).ok()?;
    let line = String::from_utf8_lossy(&line);
    Some(line.rsplit_once(')')?.1.split_whitespace().map(str::to_owned).collect())
}

pub(super) fn all() -> Vec<Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| parse_id(entry.file_name().to_str()?)).collect()
}

/// The processes that were started after `first` and are not this one's own children, if that is quick to find out.
/// IDs are given out in order, so this holds as long as they can't have gone all the way round.
pub(super) fn strangers_since(first: Pid) -> Option<Vec<Pid>> {
    static LOAD: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/loadavg").ok());
    // A container's first process is also the parent of all orphans.
    static ADOPTS_ORPHANS: LazyLock<bool> = LazyLock::new(|| getpid().is_init());

    let mut line = [0; 128];
    let length = LOAD.as_ref()?.read_at(&mut line, 0).ok()?;
    let newest = parse_id(str::from_utf8(&line[..length]).ok()?.split_whitespace().last()?)?.as_raw_pid();
    let first = first.as_raw_pid();
    let only_look = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let is_stranger =
        |&id: &Pid| test_kill_process(id).is_ok() && (*ADOPTS_ORPHANS || waitid(WaitId::Pid(id), only_look).is_err());
    (0..FEW_IDS)
        .contains(&(newest - first))
        .then(|| (first + 1..=newest).filter_map(Pid::from_raw).filter(is_stranger).collect())
}

fn parse_id(text: &str) -> Option<Pid> {
    Pid::from_raw(text.parse().ok().filter(|&id| id > 0)?)
}
