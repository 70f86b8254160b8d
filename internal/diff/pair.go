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
		newOwners := soleOwners(newRest, key)
		for k, a := range soleOwners(oldRest, key) {
			if b := newOwners[k]; a != nil && b != nil {
				partner[a], partner[b] = b, a
			}
		}
		oldRest, newRest = slices.DeleteFunc(oldRest, paired), slices.DeleteFunc(newRest, paired)
	}
	for _, item := range after {
		pairs = append(pairs, pair[T]{partner[item], item})
	}
	for _, item := range oldRest {
		pairs = append(pairs, pair[T]{before: item})
	}
	return pairs
}

// soleOwners returns the item that has each key, or nil where several have.
func soleOwners[T any, K comparable](items []*T, key func(*T) K) map[K]*T {
	owners := make(map[K]*T, len(items))
	for _, item := range items {
		k := key(item)
		if _, taken := owners[k]; taken {
			item = nil
		}
		owners[k] = item
	}
	return owners
}
