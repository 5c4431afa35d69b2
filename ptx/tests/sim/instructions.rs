//! Results worked out from the ISA's description of each instruction.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::evaluate;

pub const EXAMPLES: &[(&str, u64)] = &[
    ("add.s16 %h0, 0x7fff, 1", 0x8000),
    ("add.sat.s32 %r0, 0x7fffffff, 1", 0x7fff_ffff),
    ("sub.sat.s32 %r0, -2147483648, 1", 0x8000_0000),
    ("add.u16x2 %r0, 0x0001ffff, 0x00010001", 0x0002_0000),
    ("max.s16x2.relu %r0, 0xfffe0005, 0xffff0003", 0x0000_0005),
    ("abs.s32 %r0, -2147483648", 0x8000_0000),
    ("mul.hi.u64 %d0, -1, -1", 0xffff_ffff_ffff_fffe),
    ("mul.hi.s64 %d0, -1, 2", u64::MAX),
    ("mul.wide.s16 %r0, -2, 3", 0xffff_fffa),
    ("mad.wide.u32 %d0, -1, 2, 3", 0x2_0000_0001),
    ("mad.hi.sat.s32 %r0, 0x7fffffff, 0x7fffffff, 0x7fffffff", 0x7fff_ffff),
    ("mul24.lo.s32 %r0, 0x01ffffff, 2", 0xffff_fffe),
    ("mul24.hi.u32 %r0, 0xffffff, 0x100", 0xffff),
    ("sad.s32 %r0, -1, 1, 10", 12),
    ("div.s32 %r0, -7, 2", 0xffff_fffd),
    ("rem.s32 %r0, -7, 2", 0xffff_ffff),
    ("dp4a.u32.s32 %r0, 0x01ff0102, 0x01ff0304, 1000", 757),
    ("dp2a.hi.s32.u32 %r0, 0xffff0002, 0x0380ffff, 0", 253),
    ("add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0", 6),
    ("sub.cc.u64 %d1, 0, 1; subc.u64 %d0, 5, 1", 3),
    ("mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0", 0xffff_ffff),
    ("shl.b32 %r0, 1, 32", 0),
    ("shr.s16 %h0, 0x8000, 200", 0xffff),
    ("shr.u32 %r0, -1, 31", 1),
    ("shf.l.wrap.b32 %r0, 0x80000000, 1, 33", 3),
    ("shf.r.clamp.b32 %r0, 1, 2, 99", 2),
    ("lop3.b32 %r0, 0xf0, 0xcc, 0xaa, (0xf0 & 0xcc) ^ 0xaa", 0x6a),
    ("prmt.b32 %r0, 0x03820100, 0x07060504, 0x7a20", 0x07ff_8200),
    ("prmt.b32.b4e %r0, 0x03020100, 0x07060504, 5", 0x0607_0001),
    ("clz.b64 %r0, 0", 64),
    ("brev.b32 %r0, 6", 0x6000_0000),
    ("bfind.s32 %r0, -2", 0),
    ("bfind.shiftamt.u32 %r0, 0", 0xffff_ffff),
    ("fns.b32 %r0, 0xaaaaaaaa, 3, -2", 1),
    ("szext.wrap.s32 %r0, 0xa, 36", 0xffff_fffa),
    ("bmsk.clamp.b32 %r0, 28, 40", 0xf000_0000),
    ("cvt.s32.s8 %r0, 0x180", 0xffff_ff80),
    ("cvt.s8.u32 %r0, 0xff", 0xffff_ffff),
    ("cvt.sat.u8.s32 %h0, -5", 0),
    ("cvt.pack.sat.s8.s32.b32 %r0, 300, -300, 0x1234", 0x1234_7f80),
    ("cvt.rzi.s32.f32 %r0, 0f7f800000", 0x7fff_ffff),
    ("cvt.rzi.s32.f32 %r0, 0f7fc00000", 0),
    ("cvt.rzi.u32.f64 %r0, 0d7ff8000000000000", 0x8000_0000),
    ("cvt.rni.s32.f32 %r0, 2.5", 2),
    ("cvt.rpi.f32.f32 %r0, -0.5", 0x8000_0000),
    ("cvt.rn.f16x2.f32 %r0, 1.0, -2.0", 0x3c00_c000),
    ("cvt.rn.satfinite.f16.f32 %h0, 1e9", 0x7bff),
    ("cvt.rz.f32.u32 %r0, -1", 0x4f7f_ffff),
    ("add.rm.f32 %r0, 1.0, -1.0", 0x8000_0000),
    ("add.sat.f32 %r0, 0f7fc00000, 1.0", 0),
    ("mul.ftz.f32 %r0, 0f80000001, 0f7f000000", 0x8000_0000),
    ("mul.rz.f32 %r0, 0f7f000000, 4.0", 0x7f7f_ffff),
    ("min.f32 %r0, 0f00000000, 0f80000000", 0x8000_0000),
    ("max.f32 %r0, 0f7fc00000, -1.0", 0xbf80_0000),
    ("max.NaN.f32 %r0, 0f7fc00000, -1.0", 0x7fff_ffff),
    ("copysign.f32 %r0, -0.0, 1.0", 0xbf80_0000),
    ("mov.b32 %r1, 0x3c004000; fma.rn.f16x2 %r0, %r1, %r1, %r1", 0x4000_4600),
    ("mov.b32 %r1, 0x3c007e00; set.eq.u32.f16x2 %r0, %r1, %r1", 0xffff_0000),
    ("set.ltu.f32.f32 %r0, 0f7fc00000, 1.0", 0x3f80_0000),
    ("setp.lt.s32 %p1|%p0, 1, 0; and.pred %p0, %p0, !%p1", 1),
    ("setp.hi.u16 %p0, -1, 1", 1),
    ("testp.normal.f32 %p0, 0f00000000", 1),
    ("slct.u32.f32 %r0, 1, 2, 0f80000000", 1),
    ("mov.b64 {%r1, %r2}, 0x1122334455667788; mov.b64 %d0, {%r2, %r1}", 0x5566_7788_1122_3344),
    ("mov.b32 %r1, 0x80ff; vadd.s32.s32.u32.sat %r0.b1, %r1.b1, %r1.b0, 0x11223344", 0x1122_7f44),
    ("vabsdiff.u32.u32.s32.add %r0, 1, -1, 5", 7),
    ("vmad.s32.s32.s32.sat.shr7 %r0, -128, 3, 0", 0xffff_fffd),
    ("vsub4.u32.u32.u32.sat %r0, 0x10200030, 0x20100110, 0", 0x0010_0020),
    ("vavrg2.s32.s32.s32 %r0, 0xffff0001, 0xfffe0002, 0", 0xfffe_0002),
    ("vset4.s32.u32.lt.add %r0, 0xff000001, 0x00000002, 7", 9),
    ("mov.b32 %r1, 0x00050003; vmax2.u32.u32.u32 %r0.h0, %r1.h01, %r1.h00, -1", 0xffff_0005),
];

#[test]
fn examples() {
    for &(code, expected) in EXAMPLES {
        assert_eq!(evaluate(code), Ok((expected, 0)), "{code}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// The ISA defines these one bit at a time.
    #[test]
    fn bit_fields_follow_their_definitions(a: u64, b: u64, start in 0..70u32, length in 0..70u32, wide: bool) {
        let (width, d) = if wide { (64, "%d0") } else { (32, "%r0") };
        let bit = |of: u64, at: u32| of >> at & 1;
        let number = |bit_at: &dyn Fn(u32) -> u64| Ok(((0..width).map(|at| bit_at(at) << at).sum::<u64>(), 0));
        let sign = if length == 0 { 0 } else { bit(a, (start + length - 1).min(width - 1)) };
        for (letter, fill) in [("u", 0), ("s", sign)] {
            let expected = number(&|at| if at < length && start + at < width { bit(a, start + at) } else { fill });
            prop_assert_eq!(evaluate(&format!("bfe.{letter}{width} {d}, {a}, {start}, {length}")), expected);
        }
        let expected = number(&|at| if (start..start + length).contains(&at) { bit(a, at - start) } else { bit(b, at) });
        prop_assert_eq!(evaluate(&format!("bfi.b{width} {d}, {a}, {b}, {start}, {length}")), expected);
    }

    #[test]
    fn a_carry_chain_is_a_wider_sum(a: u64, b: u64, subtracts: bool) {
        let (op, expected) = if subtracts { ("sub", a.wrapping_sub(b)) } else { ("add", a.wrapping_add(b)) };
        let code = format!(
            "mov.b64 {{%r1, %r2}}, {a}; mov.b64 {{%r3, %r4}}, {b};
             {op}.cc.u32 %r1, %r1, %r3; {op}c.u32 %r2, %r2, %r4; mov.b64 %d0, {{%r1, %r2}}"
        );
        prop_assert_eq!(evaluate(&code), Ok((expected, 0)));
    }
}
