//! Places in the user's source, as plain data that can leave the macro's thread.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A stretch of the user's source. The front end keeps the tokens behind each one.
///
/// In inlined code it also tells the call that brought it there. Only debug information looks at
/// that: spans of the same tokens are equal, so the passes decide alike with it and without.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    index: u32,
    call: Option<CallId>,
}

impl Span {
    /// The kernel as a whole: always the first entry of a [`SourceMap`].
    pub const KERNEL: Span = Span { index: 0, call: None };

    pub fn new(index: usize) -> Span {
        Span { index: index.try_into().expect("memory ends before spans do"), call: None }
    }

    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The innermost inlined call that it is in.
    pub fn call(self) -> Option<CallId> {
        self.call
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Span) -> bool {
        self.index == other.index
    }
}

impl Eq for Span {}

impl PartialOrd for Span {
    fn partial_cmp(&self, other: &Span) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Span {
    fn cmp(&self, other: &Span) -> Ordering {
        self.index.cmp(&other.index)
    }
}

impl Hash for Span {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.index.hash(hasher);
    }
}

/// Where a [`Span`] starts. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(NonZeroU32);

/// A call that has been inlined.
#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Arc<str>,
    /// Where the callee is defined.
    pub definition: Span,
    /// Where it was called, which may be in a further inlined call.
    pub site: Span,
}

/// What the spans of a module stand for. Passes copy modules often, so the tables are shared.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    locations: Arc<[Location]>,
    calls: Arc<Vec<Call>>,
}

impl SourceMap {
    /// `locations` has one for each span, in order.
    pub fn new(locations: Vec<Location>) -> SourceMap {
        SourceMap { locations: locations.into(), calls: Arc::default() }
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.calls[id.0.get() as usize - 1]
    }

    /// Gives a function from the spans of a callee to those of the copy that takes the place of `call`.
    pub fn inline(&mut self, call: Call) -> impl FnMut(Span) -> Span {
        let mut copies = FxHashMap::from_iter([(None, self.add(call))]);
        move |span| self.copy(span, &mut copies)
    }

    fn copy(&mut self, span: Span, copies: &mut FxHashMap<Option<CallId>, CallId>) -> Span {
        if let (Some(original), false) = (span.call, copies.contains_key(&span.call)) {
            let call = self.call(original).clone();
            let site = self.copy(call.site, copies);
            copies.insert(span.call, self.add(Call { site, ..call }));
        }
        Span { call: Some(copies[&span.call]), ..span }
    }

    fn add(&mut self, call: Call) -> CallId {
        Arc::make_mut(&mut self.calls).push(call);
        let count = u32::try_from(self.calls.len()).ok().and_then(NonZeroU32::new);
        CallId(count.expect("memory ends before calls do"))
    }
}

impl Index<Span> for SourceMap {
    type Output = Location;

    fn index(&self, span: Span) -> &Location {
        &self.locations[span.index()]
    }
}

/// What a line table is to say.
#[derive(Clone, Debug)]
pub struct Lines {
    /// The folder that relative paths start from.
    pub folder: String,
    /// The number to give the line of each span, if not the true one.
    pub stand_ins: Option<FxHashMap<Span, u32>>,
}

impl Lines {
    pub fn exact(folder: &str) -> Lines {
        Lines { folder: folder.to_owned(), stand_ins: None }
    }

    pub fn number(&self, sources: &SourceMap, span: Span) -> u32 {
        self.stand_ins.as_ref().map_or(sources[span].line, |numbers| numbers[&span])
    }
}
