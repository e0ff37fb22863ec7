//! A bridge in plain Rust, before the model's stations, for traffic that would take the Verilog minutes.
//! It knows only frames, and trusts the line that brings them.

use troop_bus::Bus;
use troop_spec::{
    line::*,
    map::header::{DEVICES, STATIONS, on_board, stride},
};

pub struct BridgeModel {
    stations: Vec<Box<dyn Bus>>,
    /// What has come since the last flag.
    wire: Vec<u8>,
    expected: u8,
    /// What it has sent since the last seal.
    unsealed: crc32fast::Hasher,
}

impl BridgeModel {
    pub fn new(stations: Vec<Box<dyn Bus>>) -> Self {
        Self { stations, wire: Vec::new(), expected: UNCLAIMED, unsealed: Default::default() }
    }

    /// Gives what it sends in answer to `bytes`.
    pub fn answer(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut reply = Vec::new();
        for &byte in bytes {
            if byte != FLAG {
                self.wire.push(byte);
            } else if !self.wire.is_empty() {
                let mut wire = std::mem::take(&mut self.wire).into_iter();
                let unmask = || match wire.next()? {
                    ESCAPE => wire.next(),
                    masked => Some(masked ^ MASK),
                };
                self.take(&Vec::from_iter(std::iter::from_fn(unmask)), &mut reply);
            }
        }
        reply
    }

    fn take(&mut self, frame: &[u8], reply: &mut Vec<u8>) {
        let (content, sum) = frame.split_last_chunk().unwrap();
        assert_eq!(crc32fast::hash(content), u32::from_le_bytes(*sum));
        let (&head, mut requests) = content.split_first().unwrap();
        assert!(requests.len() <= FRAME_BYTES);
        self.expected = match head {
            CLAIM => 0,
            ASK => self.expected,
            _ if head == self.expected => (head + 1) % NUMBERS,
            _ => return,
        };
        while let Some(&[command, count]) = requests.split_off(..2) {
            if command == SEAL {
                self.send(&[count, self.expected], reply);
                reply.extend(std::mem::take(&mut self.unsealed).finalize().to_le_bytes());
                continue;
            }
            let mut word =
                || u32::from_be_bytes(requests.split_off(..4).unwrap().try_into().unwrap());
            let (first, step) = (4 * word(), if command <= READ { 4 } else { 0 });
            for address in (0..count.into()).map(|index: u32| first + step * index) {
                if matches!(command, WRITE | WRITE_FIXED) {
                    let (station, address) = self.decode(address);
                    station.write(address, &[word()]).unwrap();
                } else {
                    let found = self.read(address);
                    self.send(&found.to_be_bytes(), reply);
                }
            }
        }
    }

    fn send(&mut self, bytes: &[u8], reply: &mut Vec<u8>) {
        self.unsealed.update(bytes);
        reply.extend(bytes);
    }

    fn read(&mut self, address: u32) -> u32 {
        let mut word = [self.stations.len() as u32];
        if address != STATIONS.address {
            let (station, address) = self.decode(address);
            station.read(address, &mut word).unwrap();
        }
        word[0]
    }

    /// The station that has `address`, and what it knows it as.
    fn decode(&mut self, address: u32) -> (&mut Box<dyn Bus>, u32) {
        let mut places = (0..self.stations.len()).flat_map(|at| DEVICES.map(|base| (at, base)));
        let found = places.find_map(|(at, base)| {
            let offset = address.wrapping_sub(on_board(at as u32, base));
            (offset < stride(base)).then(|| (at, base + offset))
        });
        let (at, address) = found.unwrap_or((0, address));
        (&mut self.stations[at], address)
    }
}
