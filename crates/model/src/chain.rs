//! What led to a run or an event. It is handed on to all that they set off, also outside Jobgrid, so that loops end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{WorkflowId, limits};

/// The header of a request or a message that carries a chain.
pub const CHAIN_HEADER: &str = "Jobgrid-Chain";
/// Gives a script that header's value.
pub const CHAIN_HEADER_VARIABLE: &str = "JOBGRID_CHAIN_HEADER";
/// Holds the chain in the data of an event that has no run to tell it.
pub const CHAIN: &str = "@chain";
/// Ends the reason of whatever is stopped at a limit on loops.
pub const CHECK_FOR_A_LOOP: &str = "check whether they set each other off in a loop";
/// Enough for a whole chain with workflows nested to their limit in each link.
const MOST_MARKS: usize = 200;

/// As text, `3;w12=340;a4=88`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// How many automations and Rule steps it has passed.
    pub links: u32,
    marks: Vec<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Member {
    Workflow(WorkflowId),
    Automation(i64),
}

/// Where a chain first passed a member. It names the loop that the chain is in when it comes back there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    member: Member,
    /// The ID of the run or the delivery.
    first: i64,
}

impl Chain {
    /// The IDs in another installation's header mean nothing here, so only its links count.
    pub fn from_header(header: &str, installation: i64) -> Self {
        let (chain, sender) = (Self::read(header), header.split(';').find_map(|part| part.trim().strip_prefix("in=")));
        match sender.is_none_or(|sender| sender.parse() == Ok(installation)) {
            true => chain,
            false => Self::new(chain.links, ""),
        }
    }

    pub fn header(&self, installation: i64) -> String {
        format!("{self};in={installation}")
    }

    /// Takes any text, since it may come from outside.
    pub fn read(text: &str) -> Self {
        let (links, marks) = text.split_once(';').unwrap_or((text, ""));
        Self::new(links.trim().parse().unwrap_or(0).min(limits::CHAIN + 1), marks)
    }

    pub fn new(links: u32, marks: &str) -> Self {
        Self { links, marks: marks.split(';').filter_map(Mark::read).take(MOST_MARKS).collect() }
    }

    /// As [`Chain::new`] takes them.
    pub fn marks(&self) -> String {
        self.marks.iter().map(Mark::to_string).collect::<Vec<_>>().join(";")
    }

    pub fn mark_of(&self, member: Member) -> Option<Mark> {
        self.marks.iter().copied().find(|mark| mark.member == member)
    }

    /// The chain of what follows from the member's run or delivery with this ID.
    pub fn through(&self, member: Member, id: i64) -> Self {
        let mut next = self.clone();
        next.marks.extend(self.mark_of(member).is_none().then_some(Mark { member, first: id }));
        next
    }

    pub fn one_link_longer(self) -> Self {
        Self { links: self.links + 1, ..self }
    }
}

impl Mark {
    fn read(text: &str) -> Option<Self> {
        let (member, first) = text.trim().split_once('=')?;
        let member = match member.split_at_checked(1)? {
            ("w", id) => Member::Workflow(id.parse().ok()?),
            ("a", id) => Member::Automation(id.parse().ok()?),
            _ => return None,
        };
        Some(Self { member, first: first.parse().ok()? })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.member {
            Member::Workflow(id) => write!(formatter, "w{id}={}", self.first),
            Member::Automation(id) => write!(formatter, "a{id}={}", self.first),
        }
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.links)?;
        self.marks.iter().try_for_each(|mark| write!(formatter, ";{mark}"))
    }
}
