//! Finds the ways through a block that meet no register.

use std::collections::{BTreeSet, HashMap, HashSet};

use rust_hdl::prelude::{AtomKind, Block, Verilog};

use super::{
    expr::Statement,
    flops,
    lower::lower,
    names,
    scope::{Header, Inner, Scope},
    tree::{Instance, Member},
};

/// Each input and output, by their Verilog names, of which the second can follow the first within a clock.
pub fn paths(block: &dyn Block) -> Vec<(String, String)> {
    let instance = Instance::of(block, "top");
    let names = Vec::from_iter(instance.ports().map(|port| names::plain(&port.name)));
    through(&instance)
        .into_iter()
        .map(|(from, to)| (names[from].clone(), names[to].clone()))
        .collect()
}

/// Pairs of an input and an output, by their places among a block's ports.
type Pairs = BTreeSet<(usize, usize)>;

fn ports(instance: &Instance, is_input: bool) -> impl Iterator<Item = (usize, &Member)> {
    let ports = instance.ports().enumerate();
    ports.filter(move |(_, port)| (port.kind == AtomKind::InputParameter) == is_input)
}

fn through(instance: &Instance) -> Pairs {
    let text = match &instance.code {
        Verilog::Combinatorial(body) => {
            let inner = instance.children.iter().map(|child| match flops::recognise(child) {
                Some(flops) => Inner::Registers(flops),
                None => {
                    let ports = Scope::new(child, &[], false).ports;
                    Inner::Module(Header { name: String::new(), ports, bytes: 0 })
                }
            });
            let scope = Scope::new(instance, &Vec::from_iter(inner), false);
            return trace(instance, &scope, &lower(body, &scope, &instance.name));
        }
        Verilog::Wrapper(wrapper) => &wrapper.code,
        Verilog::Custom(code) if code.contains("always @(*)") => code,
        _ => "",
    };
    // The Verilog of this crate's own leaves has each clocked statement on the line of its clock.
    let is_read = |port: &Member| {
        text.lines().any(|line| line.contains(&port.name) && !line.contains("posedge"))
    };
    let inputs = ports(instance, true).filter(|(_, port)| is_read(port));
    inputs.flat_map(|(from, _)| ports(instance, false).map(move |(to, _)| (from, to))).collect()
}

/// What each value is made from. The first values are the nets as they end up; each assignment makes one
/// more, since `update` may use one local signal for several things in turn.
struct Values<'a> {
    scope: &'a Scope,
    reads: Vec<Vec<usize>>,
    /// The value that each net has so far.
    latest: Vec<usize>,
}

impl Values<'_> {
    fn reads(scope: &Scope, body: &[Statement]) -> Vec<Vec<usize>> {
        let nets = scope.nets.len();
        let mut values =
            Values { scope, reads: vec![Vec::new(); nets], latest: (0..nets).collect() };
        values.scan(body, &[]);
        for (net, last) in values.latest.into_iter().enumerate() {
            values.reads[net].push(last);
        }
        values.reads
    }

    fn scan(&mut self, body: &[Statement], guards: &[usize]) {
        for statement in body {
            let (Statement::Assign(_, read) | Statement::If(read, ..) | Statement::Case(read, ..)) =
                statement;
            let mut reads = guards.to_vec();
            read.each_net(&mut |net| reads.push(self.latest[net]));
            statement.branches().iter().for_each(|branch| self.scan(branch, &reads));
            if let Statement::Assign(target, _) = statement {
                let earlier = std::mem::replace(&mut self.latest[target.net], self.reads.len());
                let replaces_all = guards.is_empty() && *target == self.scope.whole(target.net);
                reads.extend((!replaces_all && earlier != target.net).then_some(earlier));
                self.reads.push(reads);
            }
        }
    }
}

/// Walks back from each output. Nothing assigns a register, so a walk ends there, and never enters the
/// children that lie behind one.
fn trace(instance: &Instance, scope: &Scope, body: &[Statement]) -> Pairs {
    let nets_of = |signal: &str| {
        let mut nets = Vec::new();
        scope.signal(signal).iter().for_each(|whole| whole.each_net(&mut |net| nets.push(net)));
        nets
    };
    let pin = |child: &Instance, port: &Member| nets_of(&format!("{}${}", child.name, port.name));
    let (reads, mut drivers) = (Values::reads(scope, body), HashMap::new());
    for (at, child) in instance.children.iter().enumerate() {
        for (output, port) in ports(child, false) {
            drivers.extend(pin(child, port).into_iter().map(|net| (net, (at, output))));
        }
    }

    let (mut pairs, mut known) = (Pairs::new(), HashMap::new());
    for (output, port) in ports(instance, false) {
        let (mut open, mut seen) = (nets_of(&port.name), HashSet::new());
        while let Some(net) = open.pop() {
            if !seen.insert(net) {
                continue;
            }
            open.extend(&reads[net]);
            if let Some(&(at, driver)) = drivers.get(&net) {
                let child = &instance.children[at];
                let inner = known.entry(at).or_insert_with(|| through(child));
                let inputs =
                    ports(child, true).filter(|(input, _)| inner.contains(&(*input, driver)));
                open.extend(inputs.flat_map(|(_, port)| pin(child, port)));
            }
        }
        let is_seen = |port: &Member| nets_of(&port.name).iter().any(|net| seen.contains(net));
        let inputs = ports(instance, true).filter(|(_, port)| is_seen(port));
        pairs.extend(inputs.map(|(input, _)| (input, output)));
    }
    pairs
}
