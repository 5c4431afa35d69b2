//! Memory, calls, and threads that work together.

use warpsmith_ptx::{Argument, Error, Launch, Module};

use crate::{kernel, run, words};

pub const VARIABLES: &str = "
    .const .align 2 .b8 table[8] = {1, 0, 253, 255};
    .global .align 4 .u32 numbers[2] = {10, 20};
    .global .align 8 .u64 pointer = generic(numbers)+4;
    .shared .align 16 .b8 tile[1024];
    .func (.param .b32 result) factorial(.param .b32 n) {
        .reg .pred %p; .reg .b32 %r<3>;
        ld.param.u32 %r0, [n]; mov.u32 %r1, 1; setp.eq.u32 %p, %r0, 0; @%p bra done;
        { .param .b32 argument; .param .b32 returned;
          sub.u32 %r2, %r0, 1; st.param.b32 [argument], %r2;
          call.uni (returned), factorial, (argument);
          ld.param.b32 %r1, [returned]; }
        mul.lo.u32 %r1, %r1, %r0;
    done:
        st.param.b32 [result], %r1; ret;
    }";

/// A body that leaves a result in `%r0`, and the result of each of 64 threads.
pub type Example = (&'static str, fn(u32) -> u32);

pub const EXAMPLES: [Example; 12] = [
    (
        "{ .param .align 2 .b8 a[2]; .param .align 2 .b8 b[8]; st.param.b32 [b+4], 9; ld.param.b32 %r0, [b+4]; }",
        |_| 9,
    ),
    ("ld.const.s16 %r1, [table+2]; ld.global.u64 %d0, [pointer]; ld.u32 %r2, [%d0]; add.s32 %r0, %r1, %r2;", |_| 17),
    (
        "{ .param .b32 a; .param .b32 b; and.b32 %r1, %t, 3; st.param.b32 [a], %r1; mov.u64 %d0, factorial;
           shape: .callprototype (.param .b32 _) _ (.param .b32 _);
           call (b), %d0, (a), shape; ld.param.b32 %r0, [b]; }",
        |t| [1, 1, 2, 6][t as usize % 4],
    ),
    (
        "mov.u32 %r1, tile; mad.lo.u32 %r2, %t, 4, %r1; st.shared.u32 [%r2], %t; bar.sync 0;
         xor.b32 %r2, %r2, 252; cvt.u64.u32 %d0, %r2; cvta.shared.u64 %d0, %d0; ld.u32 %r0, [%d0];",
        |t| 63 - t,
    ),
    (
        "st.shared.u32 [tile], 0; bar.sync 0; red.shared.add.u32 [tile], %t; bar.sync 0; ld.shared.u32 %r0, [tile];",
        |_| 63 * 32,
    ),
    // Each thread waits for the one after it.
    (
        "st.shared.u32 [tile], 63; bar.sync 0; sub.u32 %r1, %t, 1;
         spin: atom.shared.cas.b32 %r0, [tile], %t, %r1; setp.ne.u32 %p0, %r0, %t; @%p0 bra spin;",
        |t| t,
    ),
    ("setp.lt.u32 %p0, %t, 5; bar.red.popc.u32 %r0, 0, !%p0;", |_| 59),
    ("shfl.sync.down.b32 %r0|%p0, %t, 3, 0x181f, -1; @!%p0 mov.u32 %r0, 99;", |t| if t % 8 < 5 { t + 3 } else { 99 }),
    ("setp.lt.u32 %p0, %t, 35; vote.sync.ballot.b32 %r0, %p0, -1;", |t| if t < 32 { u32::MAX } else { 7 }),
    (
        "and.b32 %r1, %t, 1; match.any.sync.b32 %r2, %r1, -1; redux.sync.max.u32 %r0, %t, %r2;",
        |t| t & !31 | 30 | t & 1,
    ),
    (
        "and.b32 %r1, %t, 1; list: .branchtargets even, odd; brx.idx %r1, list;
         even: mov.u32 %r0, 4; bra end; odd: mov.u32 %r0, 5; end:",
        |t| 4 + t % 2,
    ),
    // With A all ones and B[k][n] = n, D[m][n] is 16 n + 1.
    (
        "mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 4, %r1; shr.u32 %r2, %t, 2; mul.lo.u32 %r2, %r2, 0x01010101;
         st.shared.u32 [%r1], %r2; bar.sync 0;
         wmma.load.b.sync.aligned.col.m16n16k16.shared.s8 {%r2, %r3}, [tile], 16; mov.u32 %r4, 0x01010101; bar.sync 0;
         wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8.s8.s32 {%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15},
             {%r4, %r4}, {%r2, %r3}, {1, 1, 1, 1, 1, 1, 1, 1};
         wmma.store.d.sync.aligned.row.m16n16k16.shared.s32 [tile], {%r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15};
         bar.sync 0; ld.shared.u32 %r0, [%r1];",
        |t| 16 * (t % 16) + 1,
    ),
];

#[test]
fn examples() {
    for (body, expected) in EXAMPLES {
        let contents =
            run(&kernel(VARIABLES, &format!("{body} st.global.u32 [%own], %r0;")), 64).expect(body);
        assert_eq!(words(&contents.bytes), (0..64).map(expected).collect::<Vec<_>>(), "{body}");
        assert!(contents.unknown.iter().all(|&bits| bits == 0), "{body}");
    }
}

#[test]
fn a_matrix_product_of_floats_is_known_only_if_it_is_exact() {
    // Each element is C plus 16 times 1 times 2. The second C is 0.1.
    for (c, expected) in [(0x3c00_3c00, Some(0x5020_5020)), (0x2e66_2e66, None)] {
        let body = format!(
            "mov.u32 %r1, 0x3c003c00; mov.u32 %r2, 0x40004000; mov.u32 %r3, {c};
             wmma.mma.sync.aligned.row.row.m16n16k16.f16.f16 {{%r0, %r4, %r5, %r6}}, {{{}}}, {{{}}}, {{%r3, %r3, %r3, %r3}};
             st.u32 [%own], %r0;",
            ["%r1"; 8].join(","),
            ["%r2"; 8].join(",")
        );
        let contents = run(&kernel("", &body), 32).unwrap();
        assert_eq!((words(&contents.unknown)[0] == 0).then(|| words(&contents.bytes)[0]), expected);
    }
}

#[test]
fn faults_are_named() {
    for (body, expected) in [
        (
            "st.global.u32 [%own+4], 0;",
            "a stray store of 4 bytes at offset 256 of args[0], which has 256 bytes",
        ),
        ("ld.u8 %r0, [%out+-1];", "a stray load of 1 bytes at offset -1 of args[0]"),
        ("ld.shared.u32 %r0, [tile+1024];", "at offset 1024 of tile"),
        ("ld.u32 %r0, [0];", "where there is nothing"),
        ("ld.shared.u32 %r0, [%out];", "the shared address"),
        (".local .b8 cell[4]; st.local.u8 [cell+400], 0;", "outside the thread's stack"),
        ("ld.v2.u32 {%r0, %r1}, [%own];", "a misaligned access of 8 bytes"),
        ("st.u16 [table], 0;", "a store to constant memory"),
        ("setp.eq.u32 %p0, %t, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;", "a divergent barrier"),
        (
            "setp.eq.u32 %p0, %t, 0; @%p0 bar.warp.sync -1; bar.sync 0;",
            "not all the threads in its mask reach",
        ),
        ("bar.warp.sync 1;", "mask leaves out"),
        ("trap;", "`trap`"),
    ] {
        let error = run(&kernel(VARIABLES, body), 64).unwrap_err();
        assert!(
            matches!(error, Error::Fault { .. }) && error.to_string().contains(expected),
            "{body}: {error}"
        );
    }
}

#[test]
fn a_runaway_is_stopped() {
    for body in ["again: bra again;", "again: ld.volatile.u32 %r0, [%out]; bar.sync 0; bra again;"] {
        assert_eq!(run(&kernel("", body), 4), Err(Error::Runaway { line: 5, steps: 100_000 }));
    }
}

#[test]
fn a_launch_must_fit_its_kernel() {
    let module = Module::parse(".entry k(.param .u32 n) .maxntid 8, 1, 1 { ret; }").unwrap();
    let key =
        |name, threads, arguments| match module.run(name, &Launch::new([1; 3], [threads, 1, 1], arguments)) {
            Err(Error::Misfit { key, .. }) => key,
            other => panic!("{other:?}"),
        };
    assert_eq!(key("other", 1, vec![]), "entry");
    assert_eq!(key("k", 9, vec![]), "local");
    assert_eq!(key("k", 1, vec![]), "args");
    assert_eq!(key("k", 1, vec![Argument::Buffer(&[0; 4])]), "args[0]");
}

#[test]
fn a_trace_holds_what_computed_an_output_and_nothing_else() {
    let body = "ld.u32 %r1, [%out];\n add.u32 %r2, %r1, 100;\n sub.u32 %r3, %r1, 1;\n st.u32 [%out], %r2;\n st.u32 [%out+4], %r3;";
    let launch = Launch::new([1; 3], [1; 3], vec![Argument::Buffer(&[5, 0, 0, 0, 0, 0, 0, 0])]);
    let trace = Module::parse(&kernel("", body)).unwrap().trace("k", &launch, 0, 4..8).unwrap();
    let trace: Vec<_> = trace.iter().map(|executed| (executed.line, executed.value)).collect();
    assert_eq!(trace, [(5, Some(5)), (7, Some(4)), (9, Some(4))]);
}
