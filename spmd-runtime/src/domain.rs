//! What `foreach` runs over.

use core::ops::Range;

/// Something that `foreach` can run over.
///
/// `Kind` only keeps the implementation for iterators apart from those for tuples.
#[diagnostic::on_unimplemented(
    message = "`foreach` cannot run over `{Self}`",
    note = "the domain is a range, a tuple of two or three `a..b` ranges, or slice iterators"
)]
pub trait Domain<Kind> {
    type Points: Iterator;

    fn points(self) -> Self::Points;
}

pub enum OneDimension {}
pub enum SeveralDimensions {}

impl<I: IntoIterator> Domain<OneDimension> for I {
    type Points = I::IntoIter;

    #[inline]
    fn points(self) -> I::IntoIter {
        self.into_iter()
    }
}

impl<A: Copy, B: Copy> Domain<SeveralDimensions> for (Range<A>, Range<B>)
where
    Range<A>: Iterator<Item = A>,
    Range<B>: Iterator<Item = B>,
{
    type Points = Grid<Range<A>, B>;

    #[inline]
    fn points(self) -> Self::Points {
        Grid::new(self.0, self.1)
    }
}

impl<A: Copy, B: Copy, C: Copy> Domain<SeveralDimensions> for (Range<A>, Range<B>, Range<C>)
where
    Range<A>: Iterator<Item = A>,
    Range<B>: Iterator<Item = B>,
    Range<C>: Iterator<Item = C>,
{
    type Points = core::iter::Map<Grid<Grid<Range<A>, B>, C>, fn(((A, B), C)) -> (A, B, C)>;

    #[inline]
    fn points(self) -> Self::Points {
        Grid::new(Grid::new(self.0, self.1), self.2).map(|((a, b), c)| (a, b, c))
    }
}

/// Each row with each column.
pub struct Grid<Rows: Iterator, Column> {
    rows: Rows,
    columns: Range<Column>,
    /// The current row, and the columns that are left in it.
    current: Option<(Rows::Item, Range<Column>)>,
}

impl<Rows: Iterator, Column> Grid<Rows, Column> {
    fn new(rows: Rows, columns: Range<Column>) -> Self {
        Grid { rows, columns, current: None }
    }
}

impl<Rows: Iterator<Item: Copy>, Column: Copy> Iterator for Grid<Rows, Column>
where
    Range<Column>: Iterator<Item = Column>,
{
    type Item = (Rows::Item, Column);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if let Some((row, columns)) = &mut self.current
            && let Some(column) = columns.next()
        {
            return Some((*row, column));
        }
        let mut columns = self.columns.clone();
        let point = (self.rows.next()?, columns.next()?);
        self.current = Some((point.0, columns));
        Some(point)
    }
}
