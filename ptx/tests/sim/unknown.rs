//! What the ISA leaves open is never guessed.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use warpsmith_ptx::Error;

use crate::evaluate;

#[test]
fn only_the_open_bits_are_unknown() {
    for (code, expected) in [
        ("div.u32 %r0, 1, 0", (0, 0xffff_ffff)),
        ("ex2.approx.ftz.f32 %r0, 1.0", (0, 0xffff_ffff)),
        ("div.u32 %r1, 1, 0; setp.eq.u32 %p0, 0, 0; selp.u32 %r0, 7, %r1, %p0", (7, 0)),
        ("mov.b16 %h1, 5; mov.b32 %r0, {%h1, %h2}", (5, 0xffff_0000)),
        ("bfi.b32 %r0, 3, %r1, 8, 8", (0x300, 0xffff_00ff)),
        (
            ".local .align 4 .b8 cell[4]; st.local.u8 [cell+1], 9; ld.local.u32 %r0, [cell]",
            (0x900, 0xffff_00ff),
        ),
    ] {
        assert_eq!(evaluate(code), Ok(expected), "{code}");
    }
}

#[test]
fn what_cannot_be_followed_is_unsupported() {
    for (code, reason) in [
        (
            "setp.eq.u32 %p0, %r1, 0; @%p0 bra out; st.u32 [%out], 1; out: mov.u32 %r0, 0",
            "a branch depends on",
        ),
        ("ld.u32 %r0, [%d1]", "an address depends on"),
        ("add.novel.s32 %r0, 1, 2", "`add.novel.s32`"),
        ("tex.1d.v4.s32.s32 %r0, [%d1]", "`tex.1d.v4.s32.s32`"),
    ] {
        let error = evaluate(code).unwrap_err();
        assert!(
            matches!(error, Error::Unsupported { line: 5, .. }) && error.to_string().contains(reason),
            "{error}"
        );
    }
    assert_eq!(evaluate("bra over; novel %r1; over: mov.u32 %r0, 1"), Ok((1, 0)));
}

#[test]
fn after_an_unknown_branch_only_what_either_side_writes_is_unknown() {
    let sides = [
        "@%p0 mov.u32 %r2, 7;",
        "@%p0 bra other; mov.u32 %r2, 7; bra join; other: mov.u32 %r4, 8; join:",
        "@%p0 bra far; back: bra on; far: mov.u32 %r2, 7; bra back; on:",
        "again: add.u32 %r2, %r2, 1; @%p0 bra again;",
    ];
    for sides in sides {
        let code =
            format!("mov.u32 %r2, 1; mov.u32 %r3, 2; setp.eq.u32 %p0, %r1, 0; {sides} add.u32 %r3, %r3, 1;");
        assert_eq!(evaluate(&format!("{code} mov.u32 %r0, %r2")), Ok((0, 0xffff_ffff)), "{sides}");
        assert_eq!(evaluate(&format!("{code} mov.u32 %r0, %r3")), Ok((3, 0)), "{sides}");
    }
}

const SPREADING: [&str; 14] = [
    "and.b32 %r0, %r1, %r2",
    "xor.b32 %r0, %r1, %r2",
    "lop3.b32 %r0, %r1, %r2, %r3, 0xe9",
    "shr.s32 %r0, %r1, 7",
    "shl.b32 %r0, %r1, %r2",
    "shf.l.wrap.b32 %r0, %r1, %r2, 9",
    "prmt.b32 %r0, %r1, %r2, 0x9c41",
    "bfe.s32 %r0, %r1, 5, 9",
    "bfi.b32 %r0, %r1, %r2, 5, 9",
    "cvt.s64.s16 %d0, %r1",
    "sub.s32 %r0, %r1, %r2",
    "mad.lo.s32 %r0, %r1, %r2, %r3",
    "mul.wide.s32 %d0, %r1, %r2",
    "setp.lt.s32 %p0, %r3, 0; selp.b32 %r0, %r1, %r2, %p0",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn known_bits_hold_whatever_the_unknown_ones_are(values: [u32; 3], masks: [u32; 3], shifts in [0..40u32, 0..40, 0..40]) {
        let (mut open, mut fixed) = (String::new(), String::new());
        for at in 0..3 {
            let (register, value, mask) = (at + 1, values[at], masks[at].unbounded_shl(shifts[at]));
            open += &format!("and.b32 %r8, %r9, {mask}; xor.b32 %r{register}, %r8, {value};");
            fixed += &format!("mov.b32 %r{register}, {};", value ^ mask & values[(at + 1) % 3]);
        }
        for code in SPREADING {
            let ((bits, unknown), (actual, _)) = (evaluate(&(open.clone() + code))?, evaluate(&(fixed.clone() + code))?);
            prop_assert_eq!(bits, actual & !unknown, "{}", code);
        }
    }
}
