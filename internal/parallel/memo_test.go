package parallel

import (
	"sync/atomic"
	"testing"
)

func TestMemoComputesEachKeyOnce(t *testing.T) {
	const keys = 10
	var memo Memo[int, int]
	var computed atomic.Int32
	Each(100*keys, func(i int) {
		key := i % keys
		if got := memo.Get(key, func() int { computed.Add(1); return key * key }); got != key*key {
			t.Errorf("key %d has the value %d", key, got)
		}
	})
	if computed.Load() != keys {
		t.Errorf("%d values were computed for %d keys", computed.Load(), keys)
	}
}
