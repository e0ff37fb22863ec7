//! Station memory.

super::block! {
    "station" at 0x1000_0000;
    registers {}
    windows {
        /// Plain memory on the station's bus.
        MEMORY "station_memory" = 0x1000_0000, 1 << 20, ReadWrite;
    }
}
