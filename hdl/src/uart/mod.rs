//! A UART: eight data bits, no parity, one stop bit, at any rate up to a quarter of the clock's.

mod receiver;
mod ticker;
mod transmitter;

pub use receiver::Receiver;
pub use ticker::Ticker;
pub use transmitter::Transmitter;
