//! Views of up to 7x7 cells by byte shuffles. [`plain`](super::plain) is the reference.
//!
//! The window of the grid is loaded as 8x8 bytes, turned to face the way that the agent does, masked by
//! what is visible, and widened to three bytes a cell. Nothing branches on the level or the pose.

use std::arch::x86_64::*;
use std::sync::LazyLock;

use bytemuck::{cast, cast_slice};

use super::plain::spread;
use crate::geometry::HEADINGS;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::world::World;

/// A view routine that this processor is known to support.
#[derive(Clone, Copy)]
pub(super) struct Kernel {
    routine: unsafe fn(&Tables, &World, &mut [u64]),
    tables: &'static Tables,
}

impl Kernel {
    pub fn detect(size: usize, see_through_walls: bool) -> Option<Self> {
        static TABLES: [LazyLock<Tables>; 3] = [
            LazyLock::new(|| Tables::new(3)),
            LazyLock::new(|| Tables::new(5)),
            LazyLock::new(|| Tables::new(7)),
        ];
        let routine = match (size, see_through_walls) {
            _ if !is_x86_feature_detected!("avx2") => return None,
            (3, false) => shoot::<3, false>,
            (3, true) => shoot::<3, true>,
            (5, false) => shoot::<5, false>,
            (5, true) => shoot::<5, true>,
            (7, false) => shoot::<7, false>,
            (7, true) => shoot::<7, true>,
            _ => return None,
        };
        Some(Self { routine, tables: &TABLES[size / 2 - 1] })
    }

    #[inline]
    #[allow(unsafe_code)]
    pub fn shoot(self, world: &World, image: &mut [u64]) {
        // SAFETY: the routines are safe code that needs only AVX2, which `detect` has found.
        unsafe { (self.routine)(self.tables, world, image) }
    }
}

/// A shuffle index that gives zero.
const NOTHING: u8 = 0x80;

/// Moves bytes from the window to 64 new positions: for each half of those, a shuffle of each pair of rows.
type Gather = [[__m256i; 4]; 2];

/// The constants for one size of view.
struct Tables {
    /// By direction, how far the window's top left corner is from the agent, in columns and rows.
    corners: [(usize, usize); 4],
    /// By direction, puts cell `[x][y]` at `x * size + y`, and zero in the agent's cell.
    to_image: [Gather; 4],
    /// By direction, puts cell `[x][y]` at `8 * y + x`, so that a byte of a mask is a row.
    to_rows: [Gather; 4],
    /// For each cell of the image, its `y`, its `1 << x`, and whether it is the agent's.
    rows: [__m256i; 2],
    columns: [__m256i; 2],
    agent: [__m256i; 2],
    /// For each 32 bytes that encode 32 cells, and each channel, the shuffle that puts its values in place.
    interleave: [[__m256i; 3]; 3],
    /// By kind, the least value of each channel, and whether it is clear.
    encodings: [__m256i; 3],
    clear: __m256i,
    /// [`spread`], by what is clear and what is entering.
    spread: [[u8; 128]; 128],
}

fn bytes(byte: impl Fn(usize) -> u8) -> __m256i {
    cast(std::array::from_fn::<u8, 32, _>(byte))
}

fn halves(byte: impl Fn(usize) -> u8) -> [__m256i; 2] {
    [0, 32].map(|start| bytes(|at| byte(start + at)))
}

fn all_if(condition: bool) -> u8 {
    u8::from(condition) * u8::MAX
}

impl Tables {
    fn new(size: usize) -> Self {
        let (half, last) = (size / 2, size - 1);
        let corners = [(0, half), (half, 0), (last, half), (half, last)];
        let gathers = |cell_at: &dyn Fn(usize) -> Option<(usize, usize)>| {
            [0, 1, 2, 3].map(|direction| {
                let (ahead, right) = (HEADINGS[direction], HEADINGS[(direction + 1) % 4]);
                let source = |(x, y): (usize, usize)| {
                    let (across, distance) = (x as i32 - half as i32, (last - y) as i32);
                    let column = corners[direction].0 as i32 + across * right.0 + distance * ahead.0;
                    let row = corners[direction].1 as i32 + across * right.1 + distance * ahead.1;
                    (8 * row + column) as u8
                };
                let index = |at, pair| cell_at(at).map(source).filter(|source| source / 16 == pair);
                [0, 32].map(|start| {
                    [0, 1, 2, 3].map(|pair| bytes(|at| index(start + at, pair).unwrap_or(NOTHING)))
                })
            })
        };
        let by_kind = |value: &dyn Fn(Cell) -> u8| {
            let kind = |at: usize| Kind::ALL.into_iter().find(|&kind| kind as usize == at % 16);
            bytes(|at| kind(at).map_or(0, |kind| value(Cell::new(kind, Colour::Red))))
        };
        let agent = half * size + last;
        let interleave = |at: usize, channel| if at % 3 == channel { (at / 3 % 16) as u8 } else { NOTHING };
        Self {
            corners,
            to_image: gathers(&|at| (at < size * size && at != agent).then_some((at / size, at % size))),
            to_rows: gathers(&|at| (at % 8 < size && at / 8 < size).then_some((at % 8, at / 8))),
            rows: halves(|at| (at % size) as u8),
            columns: halves(|at| 1 << (at / size).min(7)),
            agent: halves(|at| all_if(at == agent)),
            interleave: [0, 32, 64].map(|start| [0, 1, 2].map(|own| bytes(|at| interleave(start + at, own)))),
            encodings: [0, 1, 2].map(|channel| by_kind(&|cell| cell.encode()[channel])),
            clear: by_kind(&|cell| all_if(!cell.is_opaque())),
            spread: std::array::from_fn(|clear| {
                std::array::from_fn(|entering| spread(entering as u32, clear as u32) as u8 & 127)
            }),
        }
    }
}

#[target_feature(enable = "avx2")]
fn shoot<const SIZE: usize, const SEE_THROUGH: bool>(tables: &Tables, world: &World, image: &mut [u64]) {
    let direction = usize::from(world.direction & 3);
    // A stride that is known to be small lets one bounds check cover every row.
    let (stride, (left, up)) = (usize::from(world.grid.offset(1) as u16), tables.corners[direction]);
    let window = &world.grid.bytes()[world.agent - left - up * stride..][..(SIZE - 1) * stride + 8];
    let mut pairs = [_mm256_setzero_si256(); 4];
    let row = |y: usize| bytemuck::pod_read_unaligned::<i64>(&window[y.min(SIZE - 1) * stride..][..8]);
    for (index, pair) in pairs.iter_mut().enumerate().take(SIZE.div_ceil(2)) {
        *pair = _mm256_blend_epi32::<0b1100_1100>(
            _mm256_set1_epi64x(row(2 * index)),
            _mm256_set1_epi64x(row(2 * index + 1)),
        );
    }
    let visible =
        _mm256_set1_epi64x(if SEE_THROUGH { -1 } else { visible::<SIZE>(tables, &pairs, direction) });

    let mut output = [[_mm256_setzero_si256(); 3]; 2];
    for (half, encoded) in output.iter_mut().enumerate().take((SIZE * SIZE).div_ceil(32)) {
        let mut cells = gather::<SIZE>(&pairs, &tables.to_image[direction][half]);
        if !SEE_THROUGH {
            let seen =
                _mm256_and_si256(_mm256_shuffle_epi8(visible, tables.rows[half]), tables.columns[half]);
            cells = _mm256_and_si256(cells, _mm256_cmpeq_epi8(seen, tables.columns[half]));
        }
        let carried = _mm256_and_si256(_mm256_set1_epi8(world.carrying.bits() as i8), tables.agent[half]);
        *encoded = encode(tables, _mm256_or_si256(cells, carried));
    }
    let words = (SIZE * SIZE * 3).div_ceil(8);
    image[..words].copy_from_slice(&cast_slice(&output)[..words]);
}

#[inline]
#[target_feature(enable = "avx2")]
fn gather<const SIZE: usize>(pairs: &[__m256i; 4], shuffles: &[__m256i; 4]) -> __m256i {
    let mut gathered = _mm256_setzero_si256();
    for index in 0..SIZE.div_ceil(2) {
        gathered = _mm256_or_si256(gathered, _mm256_shuffle_epi8(pairs[index], shuffles[index]));
    }
    gathered
}

/// Bit `8 * y + x` says whether cell `[x][y]` can be seen.
#[inline]
#[target_feature(enable = "avx2")]
fn visible<const SIZE: usize>(tables: &Tables, pairs: &[__m256i; 4], direction: usize) -> i64 {
    let mut clear = 0;
    for half in 0..SIZE.div_ceil(4) {
        let cells = gather::<SIZE>(pairs, &tables.to_rows[direction][half]);
        clear |=
            u64::from(_mm256_movemask_epi8(_mm256_shuffle_epi8(tables.clear, cells)) as u32) << (32 * half);
    }
    let (mut light, mut leaving) = (1 << (SIZE / 2), 0);
    for y in (0..SIZE).rev() {
        light = tables.spread[(clear >> (8 * y)) as usize & 127][usize::from(light & 127)];
        leaving |= i64::from(light) << (8 * y);
    }
    leaving | leaving >> 8
}

/// The 96 bytes for 32 cells.
#[inline]
#[target_feature(enable = "avx2")]
fn encode(tables: &Tables, cells: __m256i) -> [__m256i; 3] {
    // A shuffle reads the low four bits, which are the kind. Grey is the last colour, so a maximum hides
    // the colour of a boxed key.
    let [kind, least_colour, state] = tables.encodings;
    let colour = _mm256_and_si256(_mm256_srli_epi16::<4>(cells), _mm256_set1_epi8(7));
    let colour = _mm256_max_epu8(colour, _mm256_shuffle_epi8(least_colour, cells));
    let channels = [_mm256_shuffle_epi8(kind, cells), colour, _mm256_shuffle_epi8(state, cells)];
    let mut output = [_mm256_setzero_si256(); 3];
    for (channel, values) in channels.into_iter().enumerate() {
        // Shuffles stay within 16 bytes. The first 48 bytes need the low lane, and the rest the high one.
        let lanes =
            [_mm256_permute4x64_epi64::<0x44>(values), values, _mm256_permute4x64_epi64::<0xee>(values)];
        for third in 0..3 {
            let placed = _mm256_shuffle_epi8(lanes[third], tables.interleave[third][channel]);
            output[third] = _mm256_or_si256(output[third], placed);
        }
    }
    output
}
