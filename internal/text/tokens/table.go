package tokens

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"sync"

	"github.com/tiktoken-go/tokenizer/codec"
)

// A table is the vocabulary as a hash table that needs no parsing. Little-endian:
//
//	offsets  bucketCount+1 × uint32: where each bucket starts, then where the last ends
//	bucket   uint32 CRC-32C of its entries, seeded with its number; then the entries
//	entry    uint32 rank<<8 | length; then the token's bytes
//
// Every look-up checks the few bytes of its own bucket. So opening reads nothing,
// and damage is noticed whenever it happens, before it can change a count.
type table []byte

const (
	tokenCount    = 199_998
	tokenBytes    = 1_397_670 // all tokens together
	maxTokenBytes = 128

	bucketBits  = 16
	bucketCount = 1 << bucketBits
	offsetsSize = 4 * (bucketCount + 1)
	tableSize   = offsetsSize + 4*bucketCount + 4*tokenCount + tokenBytes

	noRank = math.MaxUint32
)

// bucketOf is FNV-1a, mixed once more because most tokens are only a few bytes.
func bucketOf(token string) uint32 {
	hash := uint32(2166136261)
	for i := range len(token) {
		hash = (hash ^ uint32(token[i])) * 16777619
	}
	return hash * 0x9e3779b1 >> (32 - bucketBits)
}

// checksum is never zero for an empty bucket, so a zeroed stretch of the file does
// not pass for one, and differs by bucket, so a wrong offset is noticed too.
func checksum(crc *crc32.Table, bucket uint32, entries []byte) uint32 {
	return crc32.Update(^bucket, crc, entries)
}

// builtTable derives the table from the library's vocabulary.
var builtTable = sync.OnceValue(func() table {
	library := codec.NewO200kBase()
	buckets := make([][]byte, bucketCount)
	for rank := range uint(tokenCount) {
		token, err := library.Decode([]uint{rank})
		if err != nil {
			panic("tokens: the linked o200k_base vocabulary is incomplete: " + err.Error())
		}
		entries := &buckets[bucketOf(token)]
		*entries = append(binary.LittleEndian.AppendUint32(*entries, uint32(rank)<<8|uint32(len(token))), token...)
	}

	crc := crc32.MakeTable(crc32.Castagnoli)
	t := make(table, offsetsSize, tableSize)
	for i, entries := range buckets {
		binary.LittleEndian.PutUint32(t[4*i:], uint32(len(t)))
		t = append(binary.LittleEndian.AppendUint32(t, checksum(crc, uint32(i), entries)), entries...)
	}
	binary.LittleEndian.PutUint32(t[4*bucketCount:], uint32(len(t)))
	return t
})

// A vocabulary looks tokens up in a table, and remembers having met damage.
type vocabulary struct {
	table   table
	crc     *crc32.Table
	damaged bool
}

func newVocabulary(t table) vocabulary {
	return vocabulary{table: t, crc: crc32.MakeTable(crc32.Castagnoli)}
}

// rank returns the rank of token, or noRank if it is not one.
func (v *vocabulary) rank(token string) uint32 {
	if len(token) > maxTokenBytes {
		return noRank
	}

	bucket := bucketOf(token)
	start := int64(binary.LittleEndian.Uint32(v.table[4*bucket:]))
	end := int64(binary.LittleEndian.Uint32(v.table[4*bucket+4:]))
	if start+4 > end || end > int64(len(v.table)) ||
		binary.LittleEndian.Uint32(v.table[start:]) != checksum(v.crc, bucket, v.table[start+4:end]) {
		v.damaged = true
		return noRank
	}

	for entries := v.table[start+4 : end]; len(entries) > 0; {
		head := binary.LittleEndian.Uint32(entries)
		next := 4 + head&0xff
		if string(entries[4:next]) == token {
			return head >> 8
		}
		entries = entries[next:]
	}
	return noRank
}
