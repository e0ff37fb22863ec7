//! The table of functions.

use std::mem;

use crate::{
    Error, Op, Result, Value,
    call::{Call, Function, dissent, processes},
    medium::{Medium, Need, Offer, members},
    value::ones,
};

/// This process's part in a group of up to 64. A mask has bit *i* for process *i*.
///
/// The values of the *enqueued* processes count, and at first that is all of them. The others still
/// make every call, and get its result. Calls that only move values take no notice of that.
pub struct Group {
    medium: Box<dyn Medium>,
    iproc: usize,
    /// What the last meeting has left, for each process.
    words: Vec<u64>,
    enqueued: u64,
    raised: u32,
    signalled: u32,
    failed: bool,
}

impl Group {
    pub(crate) fn new(medium: impl Medium + 'static, iproc: usize, nproc: usize) -> Self {
        let (medium, words, enqueued) = (Box::new(medium), vec![0; nproc], ones(nproc as u32));
        Self { medium, iproc, words, enqueued, raised: 0, signalled: 0, failed: false }
    }

    /// This process's number, from 0.
    pub fn iproc(&self) -> usize {
        self.iproc
    }

    /// How many processes there are.
    pub fn nproc(&self) -> usize {
        self.words.len()
    }

    /// Leaves the group, once all do. To the others, a group that is only dropped is one that has died.
    pub fn leave(mut self) -> Result<()> {
        self.meet(Call::new(Function::Exit), Need::And, 0, 0)?;
        self.medium.leave()
    }

    /// A barrier: returns once every process has called it.
    pub fn wait(&mut self) -> Result<()> {
        self.meet(Call::new(Function::Wait), Need::And, 0, 0)
    }

    /// The mask of the true flags.
    pub fn waitvec(&mut self, flag: bool) -> Result<u64> {
        self.flags(Call::new(Function::Waitvec), flag && self.counts())
    }

    /// Whether any flag is true.
    pub fn any(&mut self, flag: bool) -> Result<bool> {
        let silent = !(flag && self.counts());
        Ok(self.agree(Call::new(Function::Any), Need::And, 1, silent.into())? == 0)
    }

    /// Whether all are.
    pub fn all(&mut self, flag: bool) -> Result<bool> {
        let content = flag || !self.counts();
        Ok(self.agree(Call::new(Function::All), Need::And, 1, content.into())? == 1)
    }

    /// How many are.
    pub fn count(&mut self, flag: bool) -> Result<usize> {
        Ok(self.flags(Call::new(Function::Count), flag && self.counts())?.count_ones() as usize)
    }

    /// The value of the one process that gives any.
    pub fn bcast<T: Value>(&mut self, value: Option<T>) -> Result<T> {
        let call = Call::of::<T>(Function::Bcast, 0);
        let putters = self.flags(call, value.is_some())?;
        if putters.count_ones() != 1 {
            let who = processes(members(putters));
            return Err(self.fault(format!("{who} put a value in {call}, where exactly one must")));
        }
        self.hear(call, putters, value.unwrap_or(T::ZERO))?;
        Ok(self.heard(putters.trailing_zeros() as usize))
    }

    /// The value of `source`, which each process chooses for itself.
    pub fn putget<T: Value>(&mut self, value: T, source: usize) -> Result<T> {
        let call = Call::of::<T>(Function::Putget, 0);
        let wanted = self.union(call, 1 << self.existing(source, call)?)?;
        self.hear(call, wanted, value)?;
        Ok(self.heard(source))
    }

    /// Every process's value, in order.
    pub fn gather<T: Value>(&mut self, value: T) -> Result<Vec<T>> {
        self.hear(Call::of::<T>(Function::Gather, 0), self.everyone(), value)?;
        Ok((0..self.nproc()).map(|process| self.heard(process)).collect())
    }

    /// The values combined, in process order.
    pub fn reduce<T: Value, O: Op<T>>(&mut self, _op: O, value: T) -> Result<T> {
        let call = Call::of::<T>(Function::Reduce, O::CODE);
        let Some(need) = O::SHORTCUT else {
            self.hear(call, self.enqueued, value)?;
            return Ok(self.fold::<T, O>(self.enqueued));
        };
        let word = O::word(if self.counts() { value } else { O::IDENTITY });
        Ok(O::of_word(self.agree(call, need, T::BITS, word)?).canonical())
    }

    /// The same, of the values up to this process's own; the operation's identity if none counts.
    pub fn scan<T: Value, O: Op<T>>(&mut self, _op: O, value: T) -> Result<T> {
        self.hear(Call::of::<T>(Function::Scan, O::CODE), self.enqueued, value)?;
        Ok(self.fold::<T, O>(self.enqueued & ones(self.iproc as u32 + 1)))
    }

    /// The value's place from 0 in rising order, if it counts. Ties go by process, and NaNs come last.
    pub fn rank<T: Value>(&mut self, value: T) -> Result<Option<usize>> {
        self.hear(Call::of::<T>(Function::Rank, 0), self.enqueued, value)?;
        let own = (value.standing(), self.iproc);
        let before = self.those(|process| (self.heard::<T>(process).standing(), process) < own);
        Ok(self.counts().then_some(before.count_ones() as usize))
    }

    /// The mask of the values that equal this one. The two zeros do, and so do any two NaNs.
    pub fn matches<T: Value>(&mut self, value: T) -> Result<u64> {
        self.hear(Call::of::<T>(Function::Match, 0), self.enqueued, value)?;
        Ok(self.those(|process| self.heard::<T>(process).standing() == value.standing()))
    }

    /// Votes for a process or for none, and gives the mask of those that have voted for this one.
    pub fn vote(&mut self, choice: Option<usize>) -> Result<u64> {
        let call = Call::new(Function::Vote);
        let ballot = choice.map(|it| self.existing(it, call)).transpose()?.map_or(0, |it| it + 1);
        let bits = usize::BITS - self.nproc().leading_zeros();
        self.meet(call, Need::Of(self.enqueued), bits, ballot as u64)?;
        Ok(self.those(|process| self.words[process] == self.iproc as u64 + 1))
    }

    /// Sets whose values count. All must give the same mask, with a process in it; higher bits are ignored.
    pub fn enqueue(&mut self, mask: u64) -> Result<()> {
        let (call, mask) = (Call::new(Function::Enqueue), mask & self.everyone());
        self.meet(call, Need::Of(self.everyone()), self.nproc() as u32, mask)?;
        if self.words.iter().any(|&other| other != mask) {
            let masks = self.words.iter().enumerate();
            return Err(
                self.fault(dissent(masks, |mask| format!("gave {call} the mask {mask:#x}")))
            );
        }
        if mask == 0 {
            return Err(self.fault(format!("{call} was given an empty mask")));
        }
        self.enqueued = mask;
        Ok(())
    }

    /// How many are enqueued. This and the rest ask nothing of the other processes.
    pub fn population(&self) -> usize {
        self.enqueued.count_ones() as usize
    }

    /// This process's place among them, if it is one.
    pub fn enumerate(&self) -> Option<usize> {
        members(self.enqueued).position(|process| process == self.iproc)
    }

    /// The lowest of them.
    pub fn select_first(&self) -> usize {
        self.enqueued.trailing_zeros() as usize
    }

    /// Raises a signal above 0, to travel with the next call. Of several, the greatest arrives.
    pub fn signal(&mut self, signal: u32) -> Result<()> {
        if signal == 0 {
            return Err(Error::Argument("p_signal needs a number above 0".into()));
        }
        self.raised = self.raised.max(signal);
        Ok(())
    }

    /// The last signal that has arrived, once.
    pub fn signalled(&mut self) -> Option<u32> {
        Some(mem::take(&mut self.signalled)).filter(|&signal| signal != 0)
    }

    fn everyone(&self) -> u64 {
        ones(self.nproc() as u32)
    }

    fn counts(&self) -> bool {
        self.enqueued >> self.iproc & 1 == 1
    }

    fn existing(&self, process: usize, call: Call) -> Result<usize> {
        let last = self.nproc() - 1;
        // A negative number from C is shown as it was written.
        let why = || format!("{call} names process {}, but the last is {last}", process as isize);
        Some(process).filter(|&it| it <= last).ok_or_else(|| Error::Argument(why()))
    }

    fn fault(&mut self, why: String) -> Error {
        self.fail(Error::Fault(why))
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Error {
        self.failed = true;
        self.medium.fail(error)
    }

    fn meet(&mut self, call: Call, need: Need, bits: u32, word: u64) -> Result<()> {
        if self.failed {
            return Err(Error::Fault(format!("{call} follows a call that has failed")));
        }
        let offer = Offer { call, need, bits, word, signal: mem::take(&mut self.raised) };
        match self.medium.meet(&offer, &mut self.words) {
            Ok(0) => {}
            Ok(signal) => self.signalled = signal,
            Err(error) => return Err(self.fail(error)),
        }
        Ok(())
    }

    /// The AND of the words, or the least.
    fn agree(&mut self, call: Call, need: Need, bits: u32, word: u64) -> Result<u64> {
        self.meet(call, need, bits, word)?;
        let combine = |a: u64, &b: &u64| if matches!(need, Need::And) { a & b } else { a.min(b) };
        Ok(self.words.iter().fold(u64::MAX, combine))
    }

    /// The OR of the masks.
    fn union(&mut self, call: Call, mask: u64) -> Result<u64> {
        let everyone = self.everyone();
        Ok(everyone ^ self.agree(call, Need::And, self.nproc() as u32, everyone ^ mask)?)
    }

    fn flags(&mut self, call: Call, flag: bool) -> Result<u64> {
        self.union(call, u64::from(flag) << self.iproc)
    }

    fn hear<T: Value>(&mut self, call: Call, speakers: u64, value: T) -> Result<()> {
        self.meet(call, Need::Of(speakers), T::BITS, value.packed())
    }

    fn heard<T: Value>(&self, process: usize) -> T {
        T::of_packed(self.words[process])
    }

    fn fold<T: Value, O: Op<T>>(&self, mask: u64) -> T {
        let values = members(mask).map(|process| self.heard(process));
        values.reduce(O::combine).unwrap_or(O::IDENTITY).canonical()
    }

    /// The mask of the enqueued processes that pass `test`.
    fn those(&self, test: impl Fn(usize) -> bool) -> u64 {
        members(self.enqueued).filter(|&process| test(process)).map(|process| 1 << process).sum()
    }
}
