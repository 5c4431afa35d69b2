//! Takes a SPIR-V module through WGSL and back with the naga library: `INPUT OUTPUT`. It prints the WGSL.

use naga::valid::{Capabilities, ShaderStages, SubgroupOperationSet, ValidationFlags, Validator};
use naga::{back, front};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [input, output] = &words[..] else { return Err("it takes INPUT and OUTPUT".into()) };
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.subgroup_stages(ShaderStages::all()).subgroup_operations(SubgroupOperationSet::all());

    let bytes = std::fs::read(input)?;
    let module = front::spv::parse_u8_slice(&bytes, &Default::default())?;
    let text = back::wgsl::write_string(&module, &validator.validate(&module)?, back::wgsl::WriterFlags::empty())?;
    println!("{text}");

    let module = front::wgsl::parse_str(&text)?;
    let mut options = back::spv::Options { lang_version: (1, bytes[5]), ..Default::default() };
    options.flags.remove(back::spv::WriterFlags::DEBUG);
    let spirv = back::spv::write_vec(&module, &validator.validate(&module)?, &options, None)?;
    Ok(std::fs::write(output, spirv.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>())?)
}
