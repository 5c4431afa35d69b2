//! Compiles a compute shader with the shaderc library. It takes glslc's flags, and ends in
//! `-o MODULE SOURCE`.

use shaderc::{CompileOptions, Compiler, OptimizationLevel, ShaderKind, TargetEnv};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [flags @ .., module_file, source_file] = &words[..] else {
        println!("the shaderc library");
        return Ok(());
    };
    let mut options = CompileOptions::new()?;
    for flag in flags {
        if let Some((name, value)) = flag.strip_prefix("-D").and_then(|define| define.split_once('=')) {
            options.add_macro_definition(name, Some(value));
        } else if let Some(minor) = flag.strip_prefix("--target-env=vulkan1.") {
            options.set_target_env(TargetEnv::Vulkan, 1 << 22 | minor.parse::<u32>()? << 12);
        }
        match flag.as_str() {
            "-O" => options.set_optimization_level(OptimizationLevel::Performance),
            "-Os" => options.set_optimization_level(OptimizationLevel::Size),
            "-w" => options.set_suppress_warnings(),
            "-Werror" => options.set_warnings_as_errors(),
            "-g" => options.set_generate_debug_info(),
            _ => {}
        }
    }
    let source = String::from_utf8_lossy(&std::fs::read(source_file)?).into_owned();
    let spirv = Compiler::new()?.compile_into_spirv(&source, ShaderKind::Compute, source_file, "main", Some(&options))?;
    print!("{}", spirv.get_warning_messages());
    Ok(std::fs::write(module_file, spirv.as_binary_u8())?)
}
