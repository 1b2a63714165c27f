//! Runs scalar IR.

use oxc_index::{IndexVec, index_vec};

use super::little_endian;
use crate::front::limits::{MAX_EVALUATION_DEPTH, MAX_EVALUATION_STEPS, MAX_VALUE_BYTES};
use crate::ir::{
    Block, Edge, FuncId, Function, Inst, Module, Op, Scalar, Table, TableId, Value, Var, evaluate,
};

pub enum Stop {
    /// A check failed, or the code did something that rustc does not allow a constant.
    Failed,
    TooLong,
}

/// A pointer is a position in `memory`, which holds the tables and then a stack.
pub struct Machine<'m> {
    module: &'m Module,
    memory: Vec<u8>,
    tables: IndexVec<TableId, u64>,
    steps: u64,
    depth: usize,
}

struct Activation<'m> {
    function: &'m Function,
    values: IndexVec<Value, u64>,
    vars: IndexVec<Var, u64>,
}

impl Activation<'_> {
    fn get(&self, values: &[Value]) -> Vec<u64> {
        values.iter().map(|&value| self.values[value]).collect()
    }

    fn set(&mut self, values: &[Value], bits: &[u64]) {
        values.iter().zip(bits).for_each(|(&value, &bits)| self.values[value] = bits);
    }

    fn scalar(&self, value: Value) -> Scalar {
        self.function.names.values[value].scalar
    }
}

/// A jump that is being taken.
type Taken = (Edge, Vec<u64>);

impl<'m> Machine<'m> {
    pub fn new(module: &'m Module) -> Machine<'m> {
        let mut machine =
            Machine { module, memory: vec![0], tables: IndexVec::new(), steps: 0, depth: 0 };
        for table in &module.tables {
            machine.tables.push(machine.memory.len() as u64);
            // The extra byte tells the end of one table from the start of the next.
            machine.memory.extend(table.bytes.iter().chain(&[0]));
        }
        machine
    }

    /// Runs the entry function, which writes `size` bytes to its parameter, and gives their address.
    pub fn evaluate(&mut self, size: u64) -> Result<u64, Stop> {
        let address = self.allocate(size)?;
        self.call(self.module.entry, &[address]).map(|_| address)
    }

    pub fn bytes(&self, address: u64, size: u64) -> &[u8] {
        &self.memory[address as usize..][..size as usize]
    }

    pub fn table_at(&self, address: u64) -> Option<(&Table, u64)> {
        let mut tables = self.module.tables.iter().zip(&self.tables);
        tables.find_map(|(table, &start)| {
            Some((
                table,
                address.checked_sub(start).filter(|&offset| offset <= table.bytes.len() as u64)?,
            ))
        })
    }

    fn allocate(&mut self, size: u64) -> Result<u64, Stop> {
        let address = self.memory.len() as u64;
        self.steps += size / 256;
        if address + size > 16 * MAX_VALUE_BYTES {
            return Err(Stop::TooLong);
        }
        self.memory.resize((address + size) as usize, 0);
        Ok(address)
    }

    fn place(&mut self, address: u64, scalar: Scalar) -> Result<&mut [u8], Stop> {
        let size = scalar.bytes(self.module.usize) as usize;
        self.memory
            .get_mut(address as usize..)
            .and_then(|rest| rest.get_mut(..size))
            .ok_or(Stop::Failed)
    }

    fn call(&mut self, id: FuncId, args: &[u64]) -> Result<Vec<u64>, Stop> {
        let function = &self.module.functions[id];
        let (values, vars) =
            (index_vec![0; function.names.values.len()], index_vec![0; function.names.vars.len()]);
        self.depth += 1;
        if self.depth > MAX_EVALUATION_DEPTH {
            return Err(Stop::TooLong);
        }
        let (_, results) =
            self.block(&function.body, args, &mut Activation { function, values, vars })?;
        self.depth -= 1;
        Ok(results)
    }

    fn block(
        &mut self,
        block: &'m Block,
        args: &[u64],
        state: &mut Activation<'m>,
    ) -> Result<Taken, Stop> {
        // Entering a block takes as long as several instructions.
        self.steps += block.insts.len() as u64 + 8;
        if self.steps > MAX_EVALUATION_STEPS {
            return Err(Stop::TooLong);
        }
        let top = self.memory.len();
        state.set(&block.params, args);
        let mut early = None;
        for inst in &block.insts {
            match inst.op.label() {
                None => self.inst(inst, state)?,
                Some(label) => match self.region(inst, state)? {
                    (edge, results) if edge.label() == label => state.set(&inst.results, &results),
                    taken => early = Some(taken),
                },
            }
            if early.is_some() {
                break;
            }
        }
        self.memory.truncate(top);
        early.or_else(|| Some((block.end.to?, state.get(&block.end.args)))).ok_or(Stop::Failed)
    }

    /// Constants cannot hold Rust's `for`, so each counted loop is one of ours, with one dimension.
    fn region(&mut self, inst: &'m Inst, state: &mut Activation<'m>) -> Result<Taken, Stop> {
        let (args, body) = (state.get(&inst.args), &inst.blocks[0]);
        let (label, count) = match inst.op {
            Op::If(_) => return self.block(&inst.blocks[usize::from(args[0] == 0)], &[], state),
            Op::Loop(label) => (label, u64::MAX),
            Op::For { label, dims: 1, .. } => (label, args[0]),
            Op::Scope(_) => return self.block(body, &[], state),
            _ => return Err(Stop::Failed),
        };
        for counter in 0..count {
            let taken = self.block(body, &[counter], state)?;
            if taken.0 != Edge::Repeat(label) {
                return Ok(taken);
            }
        }
        Ok((Edge::Leave(label), Vec::new()))
    }

    fn inst(&mut self, inst: &Inst, state: &mut Activation<'m>) -> Result<(), Stop> {
        let arg = |at: usize| state.values[inst.args[at]];
        let bits = match inst.op {
            Op::Const(bits) => bits,
            Op::Arbitrary | Op::Note(_) | Op::RequireUniform(_) | Op::Has(_) => 0,
            Op::MakeVarying => arg(0),
            Op::Select => {
                if arg(0) != 0 {
                    arg(1)
                } else {
                    arg(2)
                }
            }
            Op::Local { size, .. } => self.allocate(size)?,
            Op::Table(table) => self.tables[table],
            Op::Offset { stride } => {
                arg(0).wrapping_add(arg(1).wrapping_mul(stride.cast_unsigned()))
                    & self.module.usize.ones()
            }
            Op::Load => little_endian(self.place(arg(0), state.scalar(inst.results[0]))?),
            Op::Store => {
                let place = self.place(arg(0), state.scalar(inst.args[1]))?;
                place.copy_from_slice(&arg(1).to_le_bytes()[..place.len()]);
                0
            }
            Op::Get(var) => state.vars[var],
            Op::Set(var) => std::mem::replace(&mut state.vars[var], state.values[inst.args[0]]),
            Op::Check(_) if arg(0) != 0 => 0,
            Op::Call(id) | Op::ColdCall(id) => {
                return self
                    .call(id, &state.get(&inst.args))
                    .map(|results| state.set(&inst.results, &results));
            }
            op => {
                let (&first, &result) =
                    inst.args.first().zip(inst.results.first()).ok_or(Stop::Failed)?;
                evaluate(op, state.scalar(first), state.scalar(result), &state.get(&inst.args))
                    .ok_or(Stop::Failed)?
            }
        };
        if let Some(&result) = inst.results.first() {
            state.values[result] = bits & state.scalar(result).ones();
        }
        Ok(())
    }
}
