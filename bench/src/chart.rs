//! Draws the kernels' ratios over ISPC as an SVG: a row for each kernel and a panel for each target.

use spmd::Target;

use crate::race::Times;
use crate::report::{ISPC_BEST, ISPC_DEFAULT};
use crate::table::{GEOMEAN, ratio};

const NAMES_WIDTH: f64 = 130.0;
const PANEL_WIDTH: f64 = 370.0;
const TOP: f64 = 84.0;
const ROW_HEIGHT: f64 = 18.0;
/// The scale is logarithmic, and a ratio outside it is drawn at its end.
const TICKS: [f64; 7] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
const DOUBLING_WIDTH: f64 = 52.0;

/// Each race has its times on each target.
pub fn draw(targets: &[Target], races: &[(&str, Vec<Times>)]) -> String {
    let pair = |times: &Times| [ISPC_DEFAULT, ISPC_BEST].map(|rival| rival.ratio(times));
    let mut rows: Vec<(&str, Vec<[f64; 2]>)> =
        races.iter().map(|(name, times)| (*name, times.iter().map(pair).collect())).collect();
    rows.sort_by(|a, b| b.1[0][0].total_cmp(&a.1[0][0]));
    let mean = |panel: usize| {
        [0, 1].map(|n| GEOMEAN.1(&Vec::from_iter(rows.iter().map(|row| row.1[panel][n]))))
    };
    rows.push((GEOMEAN.0, (0..targets.len()).map(mean).collect()));

    let y_of = |row: usize| TOP + ROW_HEIGHT * row as f64;
    let (width, bottom) = (NAMES_WIDTH + PANEL_WIDTH * targets.len() as f64, y_of(rows.len()));
    let height = bottom + 20.0;
    let mut shapes = vec![
        format!(r#"<rect width="{width}" height="{height}" fill="white"/>"#),
        text(12.0, 18.0, BOLD, "How many times faster spmd is than ISPC"),
        text(12.0, 36.0, "", "Bars and figures: ISPC's default width. Dots: its best width."),
    ];
    for (row, (name, _)) in rows.iter().enumerate() {
        let weight = if *name == GEOMEAN.0 { BOLD } else { "" };
        shapes.push(text(
            NAMES_WIDTH - 10.0,
            y_of(row),
            &format!(r#"text-anchor="end" {weight}"#),
            name,
        ));
    }
    for (panel, target) in targets.iter().enumerate() {
        let x_of = |ratio: f64| {
            let doublings = (ratio.clamp(TICKS[0], TICKS[TICKS.len() - 1]) / TICKS[0]).log2();
            (NAMES_WIDTH + PANEL_WIDTH * panel as f64 + DOUBLING_WIDTH * doublings).round()
        };
        shapes.push(text(x_of(1.0), TOP - 22.0, BOLD, target.name()));
        for tick in TICKS {
            let (x, colour) = (x_of(tick), if tick == 1.0 { "#555" } else { "#ddd" });
            let (from, to) = (TOP - 10.0, bottom - 6.0);
            shapes.push(format!(r#"<path d="M{x} {from}V{to}" stroke="{colour}"/>"#));
            shapes.push(text(x, bottom + 4.0, r#"text-anchor="middle""#, &format!("{tick}x")));
        }
        for (row, (_, ratios)) in rows.iter().enumerate() {
            let ([default, best], y, one) = (ratios[panel], y_of(row), x_of(1.0));
            let (end, colour) = (x_of(default), if default < 1.0 { "#e8a06a" } else { "#7fb2dd" });
            shapes.push(format!(
                r#"<path d="M{one} {y}H{end}" stroke="{colour}" stroke-width="12"/>"#
            ));
            shapes.push(format!(r##"<circle cx="{}" cy="{y}" r="3" fill="#123"/>"##, x_of(best)));
            shapes.push(text(end.max(one) + 7.0, y, "", &ratio(default)));
        }
    }
    let style = r#"xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12""#;
    format!("<svg {style} width=\"{width}\" height=\"{height}\">\n{}\n</svg>\n", shapes.join("\n"))
}

const BOLD: &str = r#"font-weight="bold""#;

/// `y` is the middle of the line.
fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{}" {attributes}>{words}</text>"#, y + 4.0)
}
