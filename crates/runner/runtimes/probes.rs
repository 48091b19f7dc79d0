//! What instrumented Rust code calls. `README.md` describes the files that it reads and writes.
//!
//! It runs inside other people's tests, in allocators and signal handlers too. So it never
//! allocates, takes no lock, keeps no file open and leaves `errno` as it found it.

#![no_std]

use core::any::type_name;
use core::fmt::{self, Write};
use core::hash::{Hash, Hasher};
use core::mem::{transmute, MaybeUninit};
use core::ops::Deref;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicU8, AtomicUsize};

const MUTANTS: usize = 100_000 + 1;
const MARKS: usize = 4 * MUTANTS;
const VALUES_PER_MUTANT: usize = 4;
const CELLS: usize = VALUES_PER_MUTANT * MUTANTS;
/// A larger result is not hashed, so that a cheap function stays cheap.
const MAX_HASHED_BYTES: usize = 4096;
const STEPS_BETWEEN_CLOCKS: u64 = 1024;
const RUNAWAY_STATUS: i32 = 86;

const UNREAD: u8 = 0;
const IDLE: u8 = 1;
const RECORDING: u8 = 2;
const MUTATING: u8 = 3;

const ON: u8 = 1;
const RAN: u8 = 2;
const DIFFERED: u8 = 4;
const UNCLEAR: u8 = 8;

const UNHASHABLE: u64 = u64::MAX;

const ZERO: AtomicU64 = AtomicU64::new(0);

static MODE: AtomicU8 = AtomicU8::new(UNREAD);
static SLOT: AtomicUsize = AtomicUsize::new(0);
static FLUSHES_AT_EXIT: AtomicBool = AtomicBool::new(false);
static STEPS: AtomicU64 = ZERO;
static STEP_LIMIT: AtomicU64 = ZERO;
static CPU_LIMIT_MS: AtomicU64 = ZERO;
static MARKS_IN_USE: AtomicUsize = AtomicUsize::new(0);
static FLAGS: Zeros<AtomicU8, MUTANTS> = unsafe { transmute([0u8; MUTANTS]) };
static VALUES: Zeros<AtomicU64, CELLS> = unsafe { transmute([0u64; CELLS]) };
static HITS: Zeros<AtomicU64, MARKS> = unsafe { transmute([0u64; MARKS]) };
static DIGESTS: Zeros<AtomicU64, MARKS> = unsafe { transmute([0u64; MARKS]) };

/// The compiler would check a plain array of atomics item by item, which doubles its time.
#[repr(transparent)]
struct Zeros<T, const N: usize>(MaybeUninit<[T; N]>);

impl<T, const N: usize> Deref for Zeros<T, N> {
    type Target = [T; N];

    fn deref(&self) -> &[T; N] {
        // SAFETY: zero is a valid atomic integer.
        unsafe { self.0.assume_init_ref() }
    }
}

/// Hits `mark`, and gives the place of the first of `mutants` that is on, from 1, or else 0.
/// The last argument only puts the mark into the compiler's list of what it read.
#[inline(never)]
pub fn pick(mark: u32, mutants: &[u32], _beacon: Option<&str>) -> usize {
    hit(mark);
    if MODE.load(Relaxed) != MUTATING {
        return 0;
    }
    for (index, &mutant) in mutants.iter().enumerate() {
        if FLAGS.get(mutant as usize).map_or(false, |flags| flags.load(Relaxed) & ON != 0) {
            log_once(mutant, RAN, 'x');
            return index + 1;
        }
    }
    0
}

#[inline(never)]
pub fn hit(mark: u32) {
    let mode = mode();
    if mode == IDLE {
        return;
    }
    if mode == RECORDING && HITS.get(mark as usize).map(bump) == Some(1) {
        MARKS_IN_USE.fetch_max(mark as usize + 1, Relaxed);
        log(format_args!("h {} 1", mark));
    }
    if bump(&STEPS) > STEP_LIMIT.load(Relaxed) {
        stop_if_runaway();
    }
}

/// Racing threads may lose a count, which is a fair price for needing no locked instruction.
fn bump(counter: &AtomicU64) -> u64 {
    let count = counter.load(Relaxed) + 1;
    counter.store(count, Relaxed);
    count
}

#[cold]
fn stop_if_runaway() {
    if os::cpu_ms() > CPU_LIMIT_MS.load(Relaxed) {
        log(format_args!("!"));
        os::exit(RUNAWAY_STATUS);
    }
    STEP_LIMIT.store(STEPS.load(Relaxed) + STEPS_BETWEEN_CLOCKS, Relaxed);
}

#[inline(never)]
pub fn recording() -> bool {
    mode() == RECORDING
}

/// Passes `original` on, and notes whether the mutant would have given something else.
#[inline(never)]
pub fn truth(mutant: u32, mutated: bool, original: bool) -> bool {
    if mutated != original && recording() {
        log_once(mutant, DIFFERED, 'd');
    }
    original
}

/// Notes whether a comparison stands on its boundary, and the value of its subject.
pub fn edge<S: ?Sized, O: ?Sized>(mutant: u32, subject: &S, other: &O) {
    if recording() {
        // SAFETY: each pointer comes with the name of the type that it points to.
        unsafe {
            let subject = Scalar::read(type_name::<S>(), subject as *const S as *const u8);
            compare(
                mutant,
                subject,
                Scalar::read(type_name::<O>(), other as *const O as *const u8),
            );
        }
    }
}

fn compare(mutant: u32, subject: Option<Scalar>, other: Option<Scalar>) {
    let (subject, other) = match (subject, other) {
        (Some(subject), Some(other)) => (subject, other),
        _ => return log_once(mutant, UNCLEAR, 'u'),
    };
    if subject == other {
        log_once(mutant, DIFFERED, 'd');
    }
    match subject {
        Scalar::Signed(value) => log_value(mutant, value, &value),
        Scalar::Unsigned(value) => log_value(mutant, value, &value),
        Scalar::Single(value) => log_value(mutant, value.to_bits(), &value),
        Scalar::Double(value) => log_value(mutant, value.to_bits(), &value),
        // Text may be a secret.
        Scalar::Char(_) => {}
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Signed(i128),
    Unsigned(u128),
    Single(f32),
    Double(f64),
    Char(char),
}

impl Scalar {
    /// Only primitive types have names without a path, so no other type is taken for one.
    unsafe fn read(name: &str, at: *const u8) -> Option<Self> {
        if let Some(target) = name.strip_prefix('&').filter(|target| target.len() <= "&usize".len())
        {
            // A wide reference has no fixed layout, and leads to no scalar.
            let wide = target == "str" || target.starts_with('[');
            return if wide { None } else { Self::read(target, *at.cast()) };
        }
        Some(match name {
            "i8" => Self::Signed(*at.cast::<i8>() as i128),
            "i16" => Self::Signed(*at.cast::<i16>() as i128),
            "i32" => Self::Signed(*at.cast::<i32>() as i128),
            "i64" => Self::Signed(*at.cast::<i64>() as i128),
            "i128" => Self::Signed(*at.cast()),
            "isize" => Self::Signed(*at.cast::<isize>() as i128),
            "u8" => Self::Unsigned(*at as u128),
            "u16" => Self::Unsigned(*at.cast::<u16>() as u128),
            "u32" => Self::Unsigned(*at.cast::<u32>() as u128),
            "u64" => Self::Unsigned(*at.cast::<u64>() as u128),
            "u128" => Self::Unsigned(*at.cast()),
            "usize" => Self::Unsigned(*at.cast::<usize>() as u128),
            "f32" => Self::Single(*at.cast()),
            "f64" => Self::Double(*at.cast()),
            "char" => Self::Char(*at.cast()),
            _ => return None,
        })
    }
}

fn log_value(mutant: u32, key: impl Hash, value: &dyn fmt::Debug) {
    let cells = VALUES.iter().skip(mutant as usize * VALUES_PER_MUTANT).take(VALUES_PER_MUTANT);
    if cells.clone().all(|cell| cell.load(Relaxed) != 0) {
        return;
    }
    let key = hash(&key);
    for cell in cells {
        match cell.compare_exchange(0, key, Relaxed, Relaxed) {
            Ok(_) => return log(format_args!("v {} {:?}", mutant, value)),
            Err(seen) if seen == key => return,
            Err(_) => {}
        }
    }
}

/// Passes a function's result on, and adds it to the digest of `mark`.
pub fn returned<T: Hash>(mark: u32, result: T) -> T {
    digest(mark, &|| hash(&result));
    result
}

pub fn returned_float<T: Copy + Into<f64>>(mark: u32, result: T) -> T {
    digest(mark, &|| hash(&result.into().to_bits()));
    result
}

pub fn returned_result<T: Hash, E>(mark: u32, result: Result<T, E>) -> Result<T, E> {
    digest(mark, &|| result.as_ref().map_or(UNHASHABLE, hash));
    result
}

fn digest(mark: u32, result: &dyn Fn() -> u64) {
    let cell = match DIGESTS.get(mark as usize) {
        Some(cell) if mode() != IDLE => cell,
        _ => return,
    };
    let earlier = cell.load(Relaxed);
    if earlier == 0 {
        MARKS_IN_USE.fetch_max(mark as usize + 1, Relaxed);
    }
    if earlier != UNHASHABLE {
        let next = result();
        cell.store(if next == UNHASHABLE { next } else { hash(&(earlier, next)) }, Relaxed);
    }
}

/// Never 0, which stands for an empty cell.
fn hash<T: Hash>(value: &T) -> u64 {
    let mut hasher = Mixer { state: 0, bytes: 0 };
    value.hash(&mut hasher);
    hasher.finish()
}

struct Mixer {
    state: u64,
    bytes: usize,
}

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        if self.bytes > MAX_HASHED_BYTES {
            return;
        }
        for chunk in bytes.chunks(8) {
            let word = chunk.iter().fold(1, |word: u64, byte| word.rotate_left(8) ^ *byte as u64);
            self.state = (self.state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        }
    }

    fn finish(&self) -> u64 {
        if self.bytes > MAX_HASHED_BYTES {
            return UNHASHABLE;
        }
        self.state.clamp(1, UNHASHABLE - 1)
    }
}

fn mode() -> u8 {
    match MODE.load(Acquire) {
        UNREAD => start(),
        mode => mode,
    }
}

/// Threads that arrive together all read the plan, to the same effect, so that none waits.
#[cold]
fn start() -> u8 {
    let mode = os::keeping_errno(read_plan).unwrap_or(IDLE);
    if mode != IDLE && !FLUSHES_AT_EXIT.swap(true, Relaxed) {
        os::at_exit(flush);
    }
    MODE.store(mode, Release);
    mode
}

fn read_plan() -> Option<u8> {
    SLOT.store(os::slot()?, Relaxed);
    let (mut mode, mut field, mut number) = (None, 0, None);
    let mut take = |byte: u8| {
        if byte.is_ascii_digit() {
            number = Some(
                number.unwrap_or(0u64).saturating_mul(10).saturating_add((byte - b'0') as u64),
            );
        } else if let Some(number) = number.take() {
            match field {
                0 => mode = Some(if number == 1 { RECORDING } else { MUTATING }),
                1 => STEP_LIMIT.store(if number == 0 { u64::MAX } else { number }, Relaxed),
                2 => CPU_LIMIT_MS.store(number, Relaxed),
                _ => drop(FLAGS.get(number as usize).map(|flags| flags.fetch_or(ON, Relaxed))),
            }
            field += 1;
        }
    };
    os::read_bytes(slot_file("plan")?.bytes(), &mut take);
    take(b'\n');
    mode
}

extern "C" fn flush() {
    for mark in 0..MARKS_IN_USE.load(Relaxed) {
        match HITS[mark].load(Relaxed) {
            0 | 1 => {}
            hits => log(format_args!("h {} {}", mark, hits - 1)),
        }
        match DIGESTS[mark].load(Relaxed) {
            0 => {}
            UNHASHABLE => log(format_args!("r {} ?", mark)),
            digest => log(format_args!("r {} {:016x}", mark, digest)),
        }
    }
}

fn log_once(mutant: u32, flag: u8, letter: char) {
    if let Some(flags) = FLAGS.get(mutant as usize) {
        if flags.load(Relaxed) & flag == 0 && flags.fetch_or(flag, Relaxed) & flag == 0 {
            log(format_args!("{} {}", letter, mutant));
        }
    }
}

#[cold]
fn log(line: fmt::Arguments) {
    if let (Some(path), Some(line)) = (slot_file("log"), Text::<96>::of(format_args!("{}\n", line)))
    {
        os::keeping_errno(|| os::append(path.bytes(), line.bytes()));
    }
}

const RUN_DIR: &str = env!("UNNOTICED_RUN_DIR");

fn slot_file(ending: &str) -> Option<Text<{ RUN_DIR.len() + 40 }>> {
    Text::of(format_args!("{}/slot-{}.{}\0", RUN_DIR, SLOT.load(Relaxed), ending))
}

/// Formatted text on the stack.
struct Text<const N: usize> {
    buffer: [u8; N],
    length: usize,
}

impl<const N: usize> Text<N> {
    fn of(arguments: fmt::Arguments) -> Option<Self> {
        let mut text = Self { buffer: [0; N], length: 0 };
        text.write_fmt(arguments).ok()?;
        Some(text)
    }

    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl<const N: usize> Write for Text<N> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.length + text.len();
        self.buffer.get_mut(self.length..end).ok_or(fmt::Error)?.copy_from_slice(text.as_bytes());
        self.length = end;
        Ok(())
    }
}

/// The C library of Linux and macOS. Paths end in a zero byte.
mod os {
    const MACOS: bool = cfg!(target_os = "macos");
    const O_WRONLY: i32 = 1;
    const O_CREAT: i32 = if MACOS { 0x200 } else { 0x40 };
    const O_APPEND: i32 = if MACOS { 0x8 } else { 0x400 };
    const O_CLOEXEC: i32 = if MACOS { 0x100_0000 } else { 0x8_0000 };
    const CLOCK_PROCESS_CPUTIME_ID: i32 = if MACOS { 12 } else { 2 };
    const RLIMIT_FSIZE: i32 = 1;
    const SLOTS: usize = 1024;

    #[link(name = "c")]
    extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__error")]
        fn __errno_location() -> *mut i32;
        fn _exit(status: i32) -> !;
        fn atexit(callback: extern "C" fn()) -> i32;
        fn atoi(text: *const u8) -> i32;
        fn clock_gettime(clock: i32, time: *mut [isize; 2]) -> i32;
        fn close(file: i32) -> i32;
        fn getenv(name: *const u8) -> *const u8;
        fn getrlimit(resource: i32, limits: *mut [u64; 2]) -> i32;
        fn open(path: *const u8, flags: i32, ...) -> i32;
        fn read(file: i32, buffer: *mut u8, length: usize) -> isize;
        fn write(file: i32, buffer: *const u8, length: usize) -> isize;
    }

    pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
        let errno = unsafe { *__errno_location() };
        let result = work();
        unsafe { *__errno_location() = errno };
        result
    }

    pub fn slot() -> Option<usize> {
        let variable = unsafe { getenv(b"UNNOTICED_SLOT\0".as_ptr()) };
        if !variable.is_null() {
            return Some(unsafe { atoi(variable) } as usize);
        }
        let mut limits = [u64::MAX; 2];
        unsafe { getrlimit(RLIMIT_FSIZE, &mut limits) };
        let unlimited = limits[0] >= i64::MAX as u64;
        (!unlimited).then(|| limits[0] as usize % SLOTS)
    }

    pub fn read_bytes(path: &[u8], take: &mut dyn FnMut(u8)) {
        with_file(path, 0, |file| {
            let mut buffer = [0; 512];
            while let length @ 1..=512 = unsafe { read(file, buffer.as_mut_ptr(), buffer.len()) } {
                buffer[..length as usize].iter().for_each(|byte| take(*byte));
            }
        });
    }

    pub fn append(path: &[u8], bytes: &[u8]) {
        with_file(path, O_WRONLY | O_CREAT | O_APPEND, |file| unsafe {
            write(file, bytes.as_ptr(), bytes.len());
        });
    }

    fn with_file(path: &[u8], flags: i32, work: impl FnOnce(i32)) {
        let file = unsafe { open(path.as_ptr(), flags | O_CLOEXEC, 0o600) };
        if file >= 0 {
            work(file);
            unsafe { close(file) };
        }
    }

    pub fn cpu_ms() -> u64 {
        let mut time = [0; 2];
        unsafe { clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &mut time) };
        time[0] as u64 * 1000 + time[1] as u64 / 1_000_000
    }

    pub fn at_exit(callback: extern "C" fn()) {
        unsafe { atexit(callback) };
    }

    pub fn exit(status: i32) -> ! {
        unsafe { _exit(status) }
    }
}
