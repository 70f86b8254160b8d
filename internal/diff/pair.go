package diff

import "slices"

// pair is one thing in the two builds. It is nil in a build that lacks it.
type pair[T any] struct{ before, after *T }

// pairUp pairs the items that alone have some key on each side, trying one kind of key after another on those that
// remain. The result follows the order of after, and ends with what is only in before.
func pairUp[T any, K comparable](before, after []*T, keys ...func(*T) K) (pairs []pair[T]) {
	partner := make(map[*T]*T, len(before)+len(after))
	paired := func(item *T) bool { return partner[item] != nil }
	oldRest, newRest := slices.Clone(before), slices.Clone(after)
	for _, key := range keys {
		for _, h := range holdersOf(oldRest, newRest, key) {
			if h.counts == [2]int32{1, 1} {
				partner[h.before] = h.after
				partner[h.after] = h.before
			}
		}
		oldRest = slices.DeleteFunc(oldRest, paired)
		newRest = slices.DeleteFunc(newRest, paired)
	}
	for _, item := range after {
		pairs = append(pairs, pair[T]{partner[item], item})
	}
	for _, item := range oldRest {
		pairs = append(pairs, pair[T]{before: item})
	}
	return pairs
}

// holders are how many items on each side have a key, and the last of them.
type holders[T any] struct {
	pair[T]
	counts [2]int32
}

// holdersOf returns the holders of each key that the old side has, among some that are empty.
func holdersOf[T any, K comparable](before, after []*T, key func(*T) K) []holders[T] {
	all := make([]holders[T], len(before))
	byKey := make(map[K]*holders[T], len(before))
	for i, item := range before {
		k := key(item)
		h := byKey[k]
		if h == nil {
			h = &all[i]
			byKey[k] = h
		}
		h.before = item
		h.counts[0]++
	}
	for _, item := range after {
		if h := byKey[key(item)]; h != nil {
			h.after = item
			h.counts[1]++
		}
	}
	return all
}
