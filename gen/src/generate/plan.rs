//! What holds for a whole program: its profile, scale, launch and options.

use crate::construct::Part;
use crate::dice::Dice;

use crate::float::ASSUMABLE;
use crate::ir::{Grid, Program};
use crate::{Config, Feature, Profile};

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// Many small bodies.
    Pack,
    /// One body of hundreds of statements.
    Large,
    /// One loop of very many rounds.
    Long,
}

pub struct Plan {
    pub profile: Profile,
    pub scale: Scale,
    /// Has everything but bodies.
    pub frame: Program,
}

impl Plan {
    pub fn new(config: &Config, dice: &mut Dice) -> Plan {
        let facts = config.language.facts();
        let suits = |profile: &Profile| {
            *profile != Profile::Mutants && profile.suits(config.language, &config.capabilities)
        };
        let any = dice.pick(&Profile::ALL.into_iter().filter(suits).collect::<Vec<_>>());
        let profile = config.profile.filter(suits).unwrap_or(any);
        let (large, long) = match profile {
            _ if config.profile == Some(Profile::Mutants) => (0, 0),
            Profile::Memory => (8, 0),
            Profile::Integer => {
                (1, usize::from(facts.max_rounds.is_none() && !config.avoid.contains(&Part::LongLoop.into())))
            }
            _ => (0, 0),
        };
        let scale = dice.weighted(&[(64, Scale::Pack), (large, Scale::Large), (long, Scale::Long)]);
        let mut frame = Program::new(config.language, grid(config, profile, scale, dice));
        frame.assumes = ASSUMABLE.into_iter().filter(|&feature| config.capabilities.has(feature)).collect();
        frame.options = (facts.choose_options)(config, profile, frame.grid.subgroup.is_some(), dice);
        if profile == Profile::Coopmat {
            let usable = |shape: &&crate::MatrixShape| {
                // GLSL gives a product the type of its addend.
                shape.c == shape.result
                    && shape.types().iter().all(|ty| config.capabilities.has_scalar(ty.scalar))
            };
            frame.shapes = config.capabilities.matrix_shapes.iter().filter(usable).copied().collect();
        }
        Plan { profile, scale, frame }
    }
}

fn grid(config: &Config, profile: Profile, scale: Scale, dice: &mut Dice) -> Grid {
    let capabilities = &config.capabilities;
    let wants_subgroups = profile == Profile::Coopmat || (profile == Profile::Barrier && dice.one_in(2));
    let subgroup = capabilities.subgroup_size.filter(|_| {
        wants_subgroups && config.language.facts().full_subgroups && capabilities.has(Feature::SubgroupBasic)
    });
    let items: u32 = match (scale, profile) {
        (Scale::Long, _) => 2,
        (Scale::Large, _) => 8,
        (_, Profile::Coopmat) => 16,
        (_, Profile::Memory | Profile::Barrier) => 32,
        _ => 96,
    };
    // Some drivers take no more than 32 in a group, whatever the device reports.
    let flat = [8, 16, 1, 2, 3, 4, 7, 8, 16, 16, 17, 24, 32, 32, 32, 32, 48, 64, 128].map(|x| [x, 1, 1]);
    let boxes = [[4, 4, 1], [8, 2, 1], [3, 5, 1], [1, 8, 1], [16, 2, 1], [2, 2, 2], [4, 2, 3], [1, 1, 4]];
    let local = match (subgroup, dice.one_in(if profile == Profile::Barrier { 3 } else { 8 })) {
        (Some(size), _) => [size * dice.pick(&[1, 1, 2, 3, 4]), 1, 1],
        (None, true) => dice.pick(&boxes),
        (None, false) => dice.pick(&flat),
    };
    let fits = |local: &[u32; 3]| {
        local.iter().product::<u32>()
            <= capabilities.max_group_size.min(if scale == Scale::Pack { 256 } else { items })
    };
    let local = Some(local).filter(fits).unwrap_or([subgroup.unwrap_or(1), 1, 1]);
    let count = (items / local.iter().product::<u32>()).max(1);
    let groups = if local[1] * local[2] > 1 && count > 1 { [count / 2, 2, 1] } else { [count, 1, 1] };
    Grid { local, groups, subgroup }
}
