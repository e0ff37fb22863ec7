//! Holds what was sent against what the memories hold.

use std::{collections::BTreeMap, fmt};

use troop_spec::net::Operation;

use super::message::Message;

/// The words of a message's reply; none if its sender got an error.
pub type Ending = Option<Vec<u32>>;

/// The answer to a ROP of `words`.
pub fn receipt(words: &[u32]) -> Vec<u32> {
    vec![words.iter().fold(0, |sum: u32, word| sum.rotate_left(5) ^ word), words.len() as u32]
}

/// What has become of some traffic.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The messages.
    pub sent: u64,
    /// Those that are whole in the memory that they were for, with the right reply at their sender.
    pub delivered: u64,
    /// Those that never came there, or whose sender got an error.
    pub lost: u64,
    /// Those with a wrong word, there or in their reply; and memories changed outside any message.
    pub corrupted: u64,
    /// ROPs that ran more than once. A write that was made twice would leave no trace.
    pub duplicated: u64,
    /// The status words that the drivers fetched, those of their noops among them.
    pub attempts: u64,
    /// The clocks that the sending took, without preparing and reading the memories.
    pub cycles: u64,
    /// The bytes of the delivered messages.
    pub bytes: u64,
    /// The first error that a sender got.
    pub first_error: Option<String>,
    /// How many messages took each number of clocks.
    latencies: BTreeMap<u32, u64>,
}

impl Report {
    /// Whether every message has arrived, whole and once.
    pub fn is_sound(&self) -> bool {
        self.lost + self.corrupted + self.duplicated == 0
    }

    /// The bytes delivered in a clock, by the whole network.
    pub fn throughput(&self) -> f64 {
        self.bytes as f64 / self.cycles.max(1) as f64
    }

    /// The clocks, from operation word to acknowledgement, within which `share` of the messages ended.
    pub fn latency(&self, share: f64) -> u32 {
        let mut left = share * self.latencies.values().sum::<u64>() as f64;
        let reached = self.latencies.iter().find(|&(_, &count)| {
            left -= count as f64;
            left <= 0.0
        });
        reached.map_or(0, |(&clocks, _)| clocks)
    }

    pub(super) fn note_latency(&mut self, clocks: u32) {
        *self.latencies.entry(clocks).or_default() += 1;
    }

    pub(super) fn audit(
        &mut self,
        round: &[Message],
        endings: &[Ending],
        mut memories: Vec<Vec<u32>>,
    ) {
        for (message, ending) in round.iter().zip(endings) {
            let slot =
                &mut memories[message.to as usize][message.slot as usize..message.end() as usize];
            let (runs, stored) = (slot[0], &slot[1..]);
            let (due_runs, due_reply) = match message.operation {
                Operation::Read => (0, message.words.clone()),
                Operation::Rop => (1, receipt(&message.words)),
                _ => (0, Vec::new()),
            };
            let absent = runs == 0 && stored.iter().all(|&word| word == 0);
            *match ending {
                _ if absent => &mut self.lost,
                _ if stored != message.words => &mut self.corrupted,
                _ if runs > due_runs && due_runs > 0 => &mut self.duplicated,
                None => &mut self.lost,
                Some(reply) if *reply != due_reply || runs != due_runs => &mut self.corrupted,
                Some(_) => {
                    self.bytes += 4 * stored.len() as u64;
                    &mut self.delivered
                }
            } += 1;
            slot.fill(0);
        }
        self.corrupted +=
            memories.iter().filter(|rest| rest.iter().any(|&word| word != 0)).count() as u64;
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sent, delivered, lost, corrupted, duplicated, attempts, cycles, .. } = self;
        writeln!(
            f,
            "{sent} sent: {delivered} delivered, {lost} lost, {corrupted} corrupted, {duplicated} duplicated"
        )?;
        writeln!(
            f,
            "{attempts} attempts in {cycles} clocks, {:.2} bytes a clock",
            self.throughput()
        )?;
        let [median, high, most] = [0.5, 0.99, 1.0].map(|share| self.latency(share));
        write!(f, "latency in clocks: median {median}, 99% within {high}, at most {most}")?;
        self.first_error.iter().try_for_each(|error| write!(f, "\nthe first error: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Delivered, lost, corrupted and duplicated, for one message of the words 7 and 8.
    fn audit(operation: Operation, ending: Option<&[u32]>, memory: [u32; 4]) -> [u64; 4] {
        let message = Message { from: 0, to: 0, operation, words: vec![7, 8], ready: 0, slot: 0 };
        let mut report = Report::default();
        report.audit(&[message], &[ending.map(Vec::from)], vec![memory.into()]);
        [report.delivered, report.lost, report.corrupted, report.duplicated]
    }

    #[test]
    fn each_failure_is_counted_whatever_the_sender_was_told() {
        let (done, receipt) = (Some(&[][..]), receipt(&[7, 8]));
        assert_eq!(audit(Operation::Write, done, [0, 7, 8, 0]), [1, 0, 0, 0]);
        assert_eq!(audit(Operation::Write, done, [0, 0, 0, 0]), [0, 1, 0, 0]);
        assert_eq!(audit(Operation::Write, None, [0, 7, 8, 0]), [0, 1, 0, 0]);
        assert_eq!(audit(Operation::Write, done, [0, 7, 0, 0]), [0, 0, 1, 0]);
        assert_eq!(audit(Operation::Write, done, [0, 7, 8, 9]), [1, 0, 1, 0]);
        assert_eq!(audit(Operation::Read, Some(&[7, 9]), [0, 7, 8, 0]), [0, 0, 1, 0]);
        assert_eq!(audit(Operation::Rop, Some(&receipt), [1, 7, 8, 0]), [1, 0, 0, 0]);
        assert_eq!(audit(Operation::Rop, Some(&receipt), [2, 7, 8, 0]), [0, 0, 0, 1]);
    }
}
