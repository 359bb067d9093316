package analysis

import "encoding/binary"

// termCache remembers the terms of recent short words. An import looks up every
// word it reads, and a map's look-up cost more than all the scanning: here a
// word is two integers, compared in place.
type termCache struct {
	// Each word has a pair of neighbouring entries, the one used last first.
	entries []cacheEntry
	misses  int
}

type cacheEntry struct {
	key  cacheKey
	term string
}

// cacheKey is a word of up to 16 bytes, padded with zeros.
type cacheKey struct{ low, high uint64 }

// The cache starts small, since most processes read little.
const smallestCache, largestCache = 1 << 9, 1 << 16

func keyOf(word []byte) (key cacheKey, fits bool) {
	var padded [16]byte
	copy(padded[:], word)
	return cacheKey{binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:])}, len(word) <= len(padded)
}

func (c *termCache) pair(key cacheKey) []cacheEntry {
	const goldenRatio = 0x9E3779B97F4A7C15
	i := int((key.low+key.high*31)*goldenRatio>>40) & (len(c.entries) - 2)
	return c.entries[i : i+2]
}

func (c *termCache) get(key cacheKey) (string, bool) {
	if c.entries == nil {
		return "", false
	}

	pair := c.pair(key)
	if pair[0].key != key {
		if pair[1].key != key {
			return "", false
		}
		pair[0], pair[1] = pair[1], pair[0]
	}
	return pair[0].term, true
}

func (c *termCache) put(key cacheKey, term string) {
	c.misses++
	if c.misses > len(c.entries) && len(c.entries) < largestCache {
		c.entries = make([]cacheEntry, min(max(8*len(c.entries), smallestCache), largestCache))
		c.misses = 0
	}
	pair := c.pair(key)
	pair[0], pair[1] = cacheEntry{key, term}, pair[0]
}
