//! Which values depend on which, through data, control flow and private memory.
//!
//! It is a graph, so one search answers both "what varies by lane?" and "what depends on this
//! accumulator?".

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Defs, Effects, Root, Roots};
use crate::ir::{Across, Block, Edge, Inst, Jump, Op, Schedule, Value, Variability};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// For a local's address, this also stands for what the local holds.
    Value(Value),
    /// Which jump takes this edge, and when.
    Edge(Edge),
}

/// What the graph is to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// What varies by lane. Nothing flows out of a `foreach`, whose results mean what they would in
    /// order, or through an operation that makes one value for the gang.
    Variability,
    /// What depends on what, within one iteration of a `foreach`.
    Iteration,
    /// What depends on what, within one task of a `launch`. A `foreach` is a loop like any other.
    Task,
}

#[derive(Debug, Default)]
pub struct Influence {
    arcs: Arcs,
    /// To the values that are arbitrary on all paths but one, such as what an `Option` holds. Whatever
    /// uses one is under a test of the path, and so depends on that anyway, unless the test is a guard.
    payloads: Arcs,
    /// The conditions of checks and of the ways out of a `foreach`, from which no arc need lead on.
    guards: Vec<Value>,
}

type Arcs = FxHashMap<Node, Vec<Node>>;

/// What some seeds influence. Each node has the one before it on a shortest path.
#[derive(Debug)]
pub struct Reach(FxHashMap<Node, Option<Node>>);

impl Reach {
    pub fn has(&self, value: Value) -> bool {
        self.0.contains_key(&Node::Value(value))
    }

    pub fn has_edge(&self, edge: Edge) -> bool {
        self.0.contains_key(&Node::Edge(edge))
    }

    pub fn has_any(&self, values: &[Value]) -> bool {
        values.iter().any(|&value| self.has(value))
    }

    /// The path from `value` back to a seed.
    pub fn path(&self, value: Value) -> Vec<Node> {
        std::iter::successors(Some(Node::Value(value)), |node| *self.0.get(node)?).collect()
    }
}

impl Influence {
    pub fn new(defs: &Defs, roots: &Roots, effects: &Effects, question: Question) -> Influence {
        let mut builder = GraphBuilder {
            defs,
            roots,
            effects,
            question,
            graph: Influence::default(),
            open: Vec::new(),
            local_depths: FxHashMap::default(),
            taken_repeatedly: FxHashSet::default(),
        };
        builder.block(&defs.function.body);
        builder.graph
    }

    pub fn reach(&self, seeds: impl IntoIterator<Item = Value>) -> Reach {
        let seeds: VecDeque<Node> = seeds.into_iter().map(Node::Value).collect();
        let reach = search(seeds.clone(), &[&self.arcs]);
        if self.payloads.is_empty() || !reach.has_any(&self.guards) {
            return reach;
        }
        search(seeds, &[&self.arcs, &self.payloads])
    }
}

fn search(mut queue: VecDeque<Node>, graphs: &[&Arcs]) -> Reach {
    let mut reached: FxHashMap<_, _> = queue.iter().map(|&seed| (seed, None)).collect();
    while let Some(node) = queue.pop_front() {
        for &next in graphs.iter().filter_map(|arcs| arcs.get(&node)).flatten() {
            if let Entry::Vacant(entry) = reached.entry(next) {
                entry.insert(Some(node));
                queue.push_back(next);
            }
        }
    }
    Reach(reached)
}

struct GraphBuilder<'a> {
    defs: &'a Defs<'a>,
    roots: &'a Roots,
    effects: &'a Effects,
    question: Question,
    graph: Influence,
    /// The regions around the current block, outermost first.
    open: Vec<&'a Inst>,
    /// How many regions are around each local.
    local_depths: FxHashMap<Value, usize>,
    /// The edges with a jump that comes out of a loop, which lanes may take at different times.
    taken_repeatedly: FxHashSet<Edge>,
}

fn edges(region: &Inst) -> [Edge; 2] {
    [Edge::Leave(region.label()), Edge::Repeat(region.label())]
}

impl<'a> GraphBuilder<'a> {
    /// Whether nothing flows from one iteration of a loop to the next, or out of it.
    fn keeps_order(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::For {
                schedule: Schedule::Gang | Schedule::Tiled | Schedule::Independent, ..
            } => self.question != Question::Task,
            op => matches!(op, Op::For { schedule: Schedule::Tasks, .. }),
        }
    }

    fn arc(&mut self, from: Node, to: Node) {
        self.graph.arcs.entry(from).or_default().push(to);
    }

    fn feed(&mut self, from: &[Value], to: Node) {
        from.iter().for_each(|&value| self.arc(Node::Value(value), to));
    }

    fn block(&mut self, block: &'a Block) {
        let is_of_lanes = self.question == Question::Variability;
        for inst in &block.insts {
            match inst.op {
                _ if !inst.blocks.is_empty() => self.region(inst),
                Op::Local { declared: Variability::Shared, .. } if is_of_lanes => {}
                Op::Local { .. } => _ = self.local_depths.insert(inst.results[0], self.open.len()),
                Op::Across(Across::Pick) if is_of_lanes => {
                    self.feed(&inst.args[1..], Node::Value(inst.results[0]))
                }
                Op::Across(_) if is_of_lanes => {}
                Op::Check(_) => self.graph.guards.push(inst.args[0]),
                _ => inst
                    .results
                    .iter()
                    .for_each(|&result| self.feed(&inst.args, Node::Value(result))),
            }
            if self.effects.of(inst).writes {
                self.write(inst);
            }
        }
        self.jump(&block.end);
    }

    fn write(&mut self, inst: &Inst) {
        for root in self.effects.written_by(inst, self.roots) {
            let Root::Local(local) = root else { continue };
            let between = self.local_depths.get(&local).and_then(|&depth| self.open.get(depth..));
            // The iterations of a `foreach` share a local from outside it.
            let shares = |region: &&Inst| region.op.is_foreach() && self.question != Question::Task;
            let Some(between) = between.filter(|regions| !regions.iter().any(shares)) else {
                continue;
            };
            // The gang makes a `store_once` whichever of its lanes get there.
            let is_once = inst.op == Op::StoreOnce && self.question == Question::Variability;
            let deciders = if is_once { &[] } else { between };
            for edge in deciders.iter().flat_map(|region| edges(region)).collect::<Vec<_>>() {
                self.arc(Node::Edge(edge), Node::Value(local));
            }
            self.feed(&inst.args, Node::Value(local));
        }
    }

    fn jump(&mut self, jump: &Jump) {
        let Some(edge) = jump.to else {
            return self.graph.guards.extend(self.open.last().map_or(&[][..], |it| it.controls()));
        };
        let target = self.open.iter().position(|region| region.label() == edge.label());
        let crossed = &self.open[target.map_or(0, |depth| depth + 1)..];
        if crossed.iter().any(|region| self.keeps_order(region)) {
            return self.graph.guards.extend(crossed.iter().flat_map(|region| region.controls()));
        }
        let leaves_loop = target.is_some_and(|depth| self.open[depth].op.is_loop())
            && matches!(edge, Edge::Leave(_));
        if leaves_loop || crossed.iter().any(|region| region.op.is_loop()) {
            self.taken_repeatedly.insert(edge);
        }
        let mut deciders: Vec<Edge> = crossed.iter().flat_map(|region| edges(region)).collect();
        deciders.extend(leaves_loop.then_some(Edge::Repeat(edge.label())));
        deciders.into_iter().for_each(|decider| self.arc(Node::Edge(decider), Node::Edge(edge)));
        if let Some(region) =
            target.map(|depth| self.open[depth]).filter(|region| !self.keeps_order(region))
        {
            let receivers = match edge {
                Edge::Leave(_) => &region.results[..],
                Edge::Repeat(_) => region.carried(),
            };
            jump.args
                .iter()
                .zip(receivers)
                .for_each(|(&arg, &receiver)| self.feed(&[arg], Node::Value(receiver)));
        }
    }

    fn region(&mut self, inst: &'a Inst) {
        self.open.push(inst);
        inst.blocks.iter().for_each(|block| self.block(block));
        self.open.pop();

        let [leave, repeat] = edges(inst);
        let (controls, starts) = inst.args.split_at(inst.controls().len());
        let carried = inst.carried();
        self.feed(controls, Node::Edge(leave));
        starts
            .iter()
            .zip(carried)
            .for_each(|(&start, &param)| self.feed(&[start], Node::Value(param)));
        if self.keeps_order(inst) {
            starts
                .iter()
                .zip(&inst.results)
                .for_each(|(&start, &result)| self.feed(&[start], Node::Value(result)));
            return;
        }
        self.merge(repeat, carried);
        if let Op::For { .. } = inst.op {
            for (&param, &result) in carried.iter().zip(&inst.results) {
                self.feed(&[param], Node::Value(result));
                self.arc(Node::Edge(leave), Node::Value(result));
            }
        } else {
            self.merge(leave, &inst.results);
        }
    }

    /// Makes an edge influence those of its receivers whose value depends on the jump.
    fn merge(&mut self, edge: Edge, receivers: &[Value]) {
        for (index, &receiver) in receivers.iter().enumerate() {
            if self.taken_repeatedly.contains(&edge) || passes_several(self.defs, edge, index) {
                self.arc(Node::Edge(edge), Node::Value(receiver));
            } else if self.question != Question::Variability
                && self.defs.jumps(edge).iter().any(|jump| self.defs.is_arbitrary(jump.args[index]))
            {
                self.graph
                    .payloads
                    .entry(Node::Edge(edge))
                    .or_default()
                    .push(Node::Value(receiver));
            }
        }
    }
}

/// Whether the jumps along an edge differ in the argument at `index`.
fn passes_several(defs: &Defs, edge: Edge, index: usize) -> bool {
    let mut values = defs
        .jumps(edge)
        .iter()
        .map(|jump| jump.args[index])
        .filter(|&value| !defs.is_arbitrary(value));
    values.next().is_some_and(|first| values.any(|value| value != first))
}
