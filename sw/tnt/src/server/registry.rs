//! The clients that have registered.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    net::SocketAddr,
};

use crate::TaskId;

/// A client, as its server knows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// What it has registered as.
    pub name: String,
    /// What its host calls itself.
    pub host: String,
    /// Where its connection comes from.
    pub address: SocketAddr,
    /// The tasks that it has.
    pub tasks: BTreeSet<TaskId>,
    /// How many it has finished.
    pub finished: u64,
    /// The number of its connection.
    pub(super) link: u64,
}

#[derive(Default)]
pub struct Registry {
    pub members: BTreeMap<String, Member>,
    /// How many have ever been added.
    pub registrations: u64,
}

impl Registry {
    /// False if the name is taken.
    pub fn add(&mut self, member: Member) -> bool {
        let Entry::Vacant(entry) = self.members.entry(member.name.clone()) else { return false };
        entry.insert(member);
        self.registrations += 1;
        true
    }

    /// The member of this name, unless it has come by another connection.
    pub fn verify(&mut self, name: &str, link: u64) -> Option<&mut Member> {
        self.members.get_mut(name).filter(|member| member.link == link)
    }

    pub fn remove(&mut self, name: &str, link: u64) -> Option<Member> {
        self.verify(name, link)?;
        self.members.remove(name)
    }
}
