//! Gives each block's own values their machine registers, now that their order is fixed.

use super::ir::{Function, Instr, LINK, Reg};

/// The machine's register for each virtual one.
pub fn assign(function: &Function) -> Vec<u8> {
    let mut file = File { function, numbers: vec![None; function.classes.len()], free: [0; 2] };
    let fixed = [(Reg::ZERO, 0), (Reg::ONE, 1), (Reg::LINK, LINK.0)];
    for (register, number) in function.homes.iter().map(|(&it, &number)| (it, number)).chain(fixed)
    {
        file.numbers[register.index()] = Some(number);
    }
    for block in &function.blocks {
        file.free = block.free;
        // Backwards, a value's life starts at its last read. What starts together reads first.
        for row in block.words.rows.iter().rev() {
            row.control.iter().for_each(|instr| file.write(instr));
            for slot in row.operations.iter().zip(&row.transfers).rev() {
                let instrs = || slot.0.iter().chain(slot.1);
                instrs().for_each(|instr| file.write(instr));
                instrs().for_each(|instr| file.read(instr));
            }
            row.control.iter().for_each(|instr| file.read(instr));
        }
    }
    file.numbers.into_iter().map(Option::unwrap_or_default).collect()
}

struct File<'a> {
    function: &'a Function,
    numbers: Vec<Option<u8>>,
    free: [u128; 2],
}

impl File<'_> {
    fn write(&mut self, &Instr { d, .. }: &Instr) {
        if d.is_virtual()
            && !self.function.homes.contains_key(&d)
            && let Some(number) = self.numbers[d.index()]
        {
            self.free[self.function.classes[d.index()] as usize] |= 1 << number;
        }
    }

    fn read(&mut self, instr: &Instr) {
        for value in instr.uses() {
            let free = &mut self.free[self.function.classes[value.index()] as usize];
            self.numbers[value.index()].get_or_insert_with(|| {
                assert_ne!(*free, 0, "the scheduler keeps within the free registers");
                let number = free.trailing_zeros();
                *free &= !(1 << number);
                number as u8
            });
        }
    }
}
