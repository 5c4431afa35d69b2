//! The two searches, over any test that may be cut short.

/// The least number up to `most` for which `fails` holds, given that it does for `most` and not for 0.
pub fn first<E>(most: usize, mut fails: impl FnMut(usize) -> Result<bool, E>) -> Result<usize, E> {
    let (mut good, mut bad) = (0, most);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *(if fails(middle)? { &mut bad } else { &mut good }) = middle;
    }
    Ok(bad)
}

/// Those of `items` that `fails` needs, in their order, given that it holds for all of them.
pub fn fewest<T: Clone, E>(items: &[T], mut fails: impl FnMut(&[T]) -> Result<bool, E>) -> Result<Vec<T>, E> {
    let (mut kept, mut width) = (items.to_vec(), items.len());
    while width > 0 {
        let mut end = kept.len();
        while end > 0 {
            let start = end.saturating_sub(width);
            let rest = [&kept[..start], &kept[end..]].concat();
            if fails(&rest)? {
                kept = rest;
            }
            end = start;
        }
        width /= 2;
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_finds_the_least_that_fails() {
        for bad in 1..=9 {
            assert_eq!(first(9, |count| Ok::<_, ()>(count >= bad)), Ok(bad));
        }
        let needs_two = |kept: &[u8]| Ok::<_, ()>(kept.contains(&2) && kept.contains(&7));
        assert_eq!(fewest(&[1, 2, 3, 4, 5, 6, 7, 8, 9], needs_two), Ok(vec![2, 7]));
        assert_eq!(fewest(&[1, 2, 3], |_| Ok::<_, ()>(true)), Ok(vec![]));
    }
}
