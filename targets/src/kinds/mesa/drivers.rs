//! The drivers that have a shim, their chips and their variables.

pub struct Driver {
    pub family: &'static str,
    /// How its Vulkan manifest's name starts. rusticl has none.
    pub manifest: Option<&'static str>,
    pub shim: &'static str,
    /// The variable that tells the shim which chip to be.
    pub chip_variable: Option<&'static str>,
    /// Each chip's name in an id, and its value of that variable.
    pub chips: &'static [(&'static str, &'static str)],
    /// Always set, mostly to turn validators on.
    pub settings: &'static [(&'static str, &'static str)],
    /// One of each list may be set at random. A word replaces the setting of its variable.
    pub switches: &'static [&'static [&'static str]],
    /// What `bisect` tries besides.
    pub toggles: &'static [&'static str],
}

const ACO_VALIDATES: (&str, &str) = ("ACO_DEBUG", "validateir,validatera");

const ACO_TOGGLES: &[&str] = &[
    "ACO_DEBUG=validateir,validatera,novn",
    "ACO_DEBUG=validateir,validatera,noopt",
    "ACO_DEBUG=validateir,validatera,nosched",
];

pub static DRIVERS: [Driver; 5] = [
    Driver {
        family: "radv",
        manifest: Some("radeon"),
        shim: "amdgpu",
        chip_variable: Some("AMDGPU_GPU_ID"),
        chips: &[("vega10", "vega10"), ("navi21", "navi21"), ("navi31", "navi31"), ("gfx1201", "gfx1201")],
        settings: &[ACO_VALIDATES, ("MESA_VK_IGNORE_CONFORMANCE_WARNING", "1")],
        switches: &[&["RADV_PERFTEST=cswave32"]],
        toggles: ACO_TOGGLES,
    },
    Driver {
        family: "nvk",
        manifest: Some("nouveau"),
        shim: "nouveau",
        chip_variable: Some("NOUVEAU_CHIPSET"),
        chips: &[("gm204", "124"), ("tu104", "164"), ("ga104", "174"), ("ad104", "194"), ("gb202", "1b2")],
        // Its assertions are always on. Without this it catches their panics, and returns an error.
        settings: &[("NAK_DEBUG", "panic"), ("RUST_BACKTRACE", "0")],
        switches: &[&["NAK_DEBUG=panic,spill", "NAK_DEBUG=panic,nougpr"]],
        toggles: &["NAK_DEBUG=panic,serial"],
    },
    Driver {
        family: "turnip",
        manifest: Some("freedreno"),
        shim: "freedreno",
        chip_variable: Some("FD_GPU_ID"),
        chips: &[("a630", "630"), ("a750", "750"), ("a830", "830")],
        settings: &[],
        switches: &[&["IR3_SHADER_DEBUG=thread64"]],
        toggles: &[
            "IR3_SHADER_DEBUG=nopreamble",
            "IR3_SHADER_DEBUG=noearlypreamble",
            "IR3_SHADER_DEBUG=nouboopt",
            "IR3_SHADER_DEBUG=nodescprefetch",
            "IR3_SHADER_DEBUG=expandrpt",
        ],
    },
    Driver {
        family: "honeykrisp",
        manifest: Some("asahi"),
        shim: "asahi",
        chip_variable: None,
        chips: &[("g13g", "")],
        settings: &[],
        switches: &[],
        toggles: &[
            "AGX_MESA_DEBUG=nopreamble",
            "AGX_MESA_DEBUG=nopromote",
            "AGX_MESA_DEBUG=nosched",
            "AGX_MESA_DEBUG=noopt",
        ],
    },
    Driver {
        family: "rusticl",
        manifest: None,
        shim: "amdgpu",
        chip_variable: Some("AMDGPU_GPU_ID"),
        chips: &[("navi31", "navi31")],
        settings: &[ACO_VALIDATES, ("RUSTICL_ENABLE", "radeonsi")],
        switches: &[&["AMD_DEBUG=w32cs", "AMD_DEBUG=w64cs"]],
        toggles: ACO_TOGGLES,
    },
];
