//! Compiles a compute shader with the naga library. It takes glslc's flags, and ends in
//! `-o MODULE SOURCE`.

use naga::back::spv;
use naga::front::glsl;
use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [flags @ .., module_file, source_file] = &words[..] else {
        println!("the naga library");
        return Ok(());
    };
    let mut reading = glsl::Options::from(naga::ShaderStage::Compute);
    let mut writing = spv::Options::default();
    writing.flags.set(spv::WriterFlags::DEBUG, flags.iter().any(|flag| flag == "-g"));
    for flag in flags {
        if let Some((name, value)) = flag.strip_prefix("-D").and_then(|define| define.split_once('=')) {
            reading.defines.insert(name.into(), value.into());
        } else if let Some(minor) = flag.strip_prefix("--target-env=vulkan1.") {
            writing.lang_version = (1, [0, 3, 5, 6][minor.parse::<usize>()?]);
        }
    }
    let module = glsl::Frontend::default().parse(&reading, &std::fs::read_to_string(source_file)?)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all())
        .subgroup_stages(ShaderStages::all())
        .subgroup_operations(SubgroupOperationSet::all())
        .validate(&module)?;
    let spirv = spv::write_vec(&module, &info, &writing, None)?;
    Ok(std::fs::write(module_file, spirv.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>())?)
}
