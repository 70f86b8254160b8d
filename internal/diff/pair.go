package diff

// pair is one thing in the two builds. It is nil in a build that lacks it.
type pair[T any] struct{ before, after *T }

// pairUp pairs the items that alone have some key on each side, trying one kind of key after another on those that
// remain. The result follows the order of after, and ends with what is only in before.
func pairUp[T any, K comparable](before, after []*T, keys ...func(*T) K) (pairs []pair[T]) {
	partner := map[*T]*T{}
	for _, key := range keys {
		var groups [2]map[K][]*T
		for side, items := range [][]*T{before, after} {
			groups[side] = map[K][]*T{}
			for _, item := range items {
				if partner[item] == nil {
					groups[side][key(item)] = append(groups[side][key(item)], item)
				}
			}
		}
		for k, a := range groups[0] {
			if b := groups[1][k]; len(a) == 1 && len(b) == 1 {
				partner[a[0]], partner[b[0]] = b[0], a[0]
			}
		}
	}
	for _, item := range after {
		pairs = append(pairs, pair[T]{partner[item], item})
	}
	for _, item := range before {
		if partner[item] == nil {
			pairs = append(pairs, pair[T]{before: item})
		}
	}
	return pairs
}
