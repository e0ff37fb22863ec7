//! One thread that plays the host of every station.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Result, ensure};
use troop_net::{Answer, Cluster, Error, Net, Pending, Region, Request, Service};
use troop_spec::{
    map::station::MEMORY,
    net::{Operation, Status},
};

use super::{
    Report,
    message::Message,
    scoreboard::{Ending, receipt},
};

/// The tag of the ROPs. Their first word is their slot.
const TAG: u32 = 0x7472_6166;
/// The clocks of one access to a station, or of one word on a link.
const WORD_CLOCKS: u64 = 4;

pub struct Hosts<'a> {
    pub cluster: &'a dyn Cluster,
    nets: Vec<Net>,
}

/// One host during a round.
struct Host<'a> {
    net: &'a Net,
    /// The numbers of its messages in the round.
    waiting: VecDeque<usize>,
    sending: Option<(usize, Pending)>,
    /// When its FIFO will be loaded. A look at the station before then would hold up all the others.
    loaded: u64,
}

impl<'a> Hosts<'a> {
    pub fn open(cluster: &'a dyn Cluster) -> Result<Self> {
        let open = |number| Net::open(cluster.eager_station(number), cluster.settings(number));
        Ok(Self { cluster, nets: (0..cluster.stations()).map(open).collect::<Result<_, _>>()? })
    }

    /// The words of the smallest station memory.
    pub fn memory_words(&self) -> u32 {
        self.nets.iter().map(Net::memory_words).min().unwrap_or(0)
    }

    /// Sends a round of messages, and then looks at what the memories hold.
    pub fn play(
        &mut self,
        round: &[Message],
        stop: &AtomicBool,
        report: &mut Report,
        watch: &mut impl FnMut(u64, &[Status]),
    ) -> Result<()> {
        let words = round.iter().map(Message::end).max().unwrap_or(1);
        let regions = self.nets.iter().map(|net| net.allot(words).map(Arc::new));
        let regions = regions.collect::<Result<Vec<_>, _>>()?;
        for message in round.iter().filter(|message| message.operation == Operation::Read) {
            regions[message.to as usize].write(message.address(), &message.words)?;
        }
        let services =
            self.nets.iter().zip(&regions).map(|(net, region)| serve(net, region.clone()));
        let _services = services.collect::<Result<Vec<_>, _>>()?;
        // A read waits for those writes.
        self.cluster.read_all(MEMORY.base, 1)?;

        let start = self.cluster.clocks();
        let endings = self.send(round, stop, report, watch)?;
        report.cycles += self.cluster.clocks() - start;
        report.audit(round, &endings, self.cluster.read_all(MEMORY.base, words as usize)?);
        Ok(())
    }

    fn send(
        &self,
        round: &[Message],
        stop: &AtomicBool,
        report: &mut Report,
        watch: &mut impl FnMut(u64, &[Status]),
    ) -> Result<Vec<Ending>> {
        let (start, first_ready) = (self.cluster.clocks(), round.first().map_or(0, |it| it.ready));
        let now = || self.cluster.clocks() - start + first_ready;
        let host = |net| Host { net, waiting: VecDeque::new(), sending: None, loaded: 0 };
        let mut hosts: Vec<_> = self.nets.iter().map(host).collect();
        round.iter().enumerate().for_each(|(at, it)| hosts[it.from as usize].waiting.push_back(at));
        let has_mail = round.iter().any(|message| message.operation == Operation::Rop);

        let (mut endings, goal) = (vec![None; round.len()], report.sent + round.len() as u64);
        while report.sent < goal {
            ensure!(!stop.load(Ordering::Relaxed), "interrupted after {} messages", report.sent);
            self.cluster.run(WORD_CLOCKS);
            for host in hosts.iter_mut().filter(|host| now() >= host.loaded) {
                if let Some((at, ending)) = host.poll(has_mail, report)? {
                    let statuses = host.net.take_statuses();
                    (report.sent, endings[at]) = (report.sent + 1, ending);
                    report.attempts += statuses.len() as u64;
                    watch(report.sent, &statuses);
                }
                host.launch(round, now())?;
            }
        }
        Ok(endings)
    }
}

impl Host<'_> {
    /// Serves the mail, and gives the message that has ended, if one has.
    fn poll(&mut self, has_mail: bool, report: &mut Report) -> Result<Option<(usize, Ending)>> {
        let Some((at, pending)) = &mut self.sending else {
            return Ok(has_mail.then(|| self.net.serve_for(0)).transpose().map(|_| None)?);
        };
        let ended = match pending.poll() {
            Ok(None) => return Ok(None),
            Ok(Some(reply)) => {
                report.note_latency(reply.clocks);
                (*at, Some(reply.words))
            }
            Err(
                error @ (Error::Unreachable { .. } | Error::Refused { .. } | Error::Timeout(_)),
            ) => {
                report.first_error.get_or_insert(error.to_string());
                (*at, None)
            }
            Err(error) => return Err(error.into()),
        };
        self.sending = None;
        Ok(Some(ended))
    }

    fn launch(&mut self, round: &[Message], now: u64) -> Result<()> {
        let next = self.waiting.front().filter(|&&at| now >= round[at].ready);
        let (None, Some(&at)) = (&self.sending, next) else { return Ok(()) };
        let message = &round[at];
        let (address, words) = (message.address(), &message.words);
        let rop = [&[message.slot], &words[..]].concat();
        let (request, loading) = match message.operation {
            Operation::Read => (Request::Read(address, words.len()), 0),
            Operation::Rop => (Request::Call(TAG, &rop), rop.len()),
            _ => (Request::Write(address, words), words.len()),
        };
        self.sending = Some((at, self.net.start(message.to, request)?));
        self.waiting.pop_front();
        self.loaded = now + WORD_CLOCKS * (loading as u64 + 2);
        Ok(())
    }
}

/// Has a host put each ROP's words in its slot, and add one to the count there.
fn serve(net: &Net, region: Arc<Region>) -> troop_net::Result<Service> {
    net.serve(TAG, move |call| {
        let Some((&slot, words)) = call.words.split_first() else { return Answer::Refuse };
        let mut runs = [0];
        let stored = region
            .read(slot, &mut runs)
            .and_then(|()| region.write(slot, &[&[runs[0] + 1], words].concat()));
        stored.map_or(Answer::Refuse, |()| Answer::Final(receipt(words)))
    })
}
