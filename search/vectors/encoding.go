package vectors

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
)

// A vector is kept twice. Its exact form has a byte for each number. Its sketch has only their signs, an eighth of
// the size, so that a query can read the sketches of a whole store and the exact forms of a few.

// errDamaged says that the file does not hold what was written to it.
var errDamaged = errors.New("the file of vectors is damaged")

// exact holds the vectors of one document's passages. Each is its start and end in the text, its scale, and its
// numbers as signed bytes.
type exact []byte

const exactHeader = 12

func (e exact) with(p passage, vector []float32) exact {
	scale := max(slices.Max(vector), -slices.Min(vector), 1e-9) / math.MaxInt8

	e = binary.LittleEndian.AppendUint32(e, uint32(p.start))
	e = binary.LittleEndian.AppendUint32(e, uint32(p.start+len(p.text)))
	e = binary.LittleEndian.AppendUint32(e, math.Float32bits(scale))
	for _, value := range vector {
		e = append(e, byte(int8(math.Round(float64(value/scale)))))
	}
	return e
}

// Closeness says how near a document's meaning is to a query's, by its nearest passage.
type Closeness struct {
	// Cosine is 1 for the same text, and about 0 for unrelated ones.
	Cosine float64
	// Start and End are where the passage is in the text. The text may have changed by a few signs since.
	Start, End int
}

func (e exact) closenessTo(query []float32) (best Closeness) {
	for stored := range slices.Chunk(e, exactHeader+len(query)) {
		var sum float32
		for i, value := range stored[exactHeader:] {
			sum += query[i] * float32(int8(value))
		}

		cosine := float64(sum * math.Float32frombits(binary.LittleEndian.Uint32(stored[8:])))
		if cosine > best.Cosine {
			best.Cosine = cosine
			best.Start = int(binary.LittleEndian.Uint32(stored))
			best.End = int(binary.LittleEndian.Uint32(stored[4:]))
		}
	}
	return best
}

// sketches holds the passages of one block of documents. Each is its document's place in the block, in one byte,
// and a bit for each of its numbers that is set if that is positive.
type sketches []byte

// blockSize is how many consecutive document numbers share a row of sketches.
const blockSize = 256

func sketchSize(dimensions int) int { return 1 + (dimensions+7)/8 }

func (s sketches) with(seq int64, e exact, dimensions int) sketches {
	for stored := range slices.Chunk(e, exactHeader+dimensions) {
		sketch := make([]byte, sketchSize(dimensions))
		sketch[0] = byte(seq % blockSize)
		for i, value := range stored[exactHeader:] {
			if int8(value) > 0 {
				sketch[1+i/8] |= 1 << (i % 8)
			}
		}
		s = append(s, sketch...)
	}
	return s
}

// estimator guesses a query's cosine with a passage from its sketch. For each byte of a sketch, and each value of
// that byte, it holds what those eight signs add to the guess.
type estimator [][256]float32

func newEstimator(query []float32) estimator {
	// The numbers of a vector of length 1 have this size on average. Its inverse brings the guess to scale.
	size := math.Sqrt(2 / (math.Pi * float64(len(query))))
	weight := float32(1 / (size * float64(len(query))))

	e := make(estimator, sketchSize(len(query))-1)
	for i, value := range query {
		for signs := range 256 {
			if signs>>(i%8)&1 == 1 {
				e[i/8][signs] += weight * value
			} else {
				e[i/8][signs] -= weight * value
			}
		}
	}
	return e
}

func (e estimator) cosine(signs []byte) float32 {
	// With four sums, an addition need not wait for the one before.
	var a, b, c, d float32
	for ; len(e) >= 4 && len(signs) >= 4; e, signs = e[4:], signs[4:] {
		a += e[0][signs[0]]
		b += e[1][signs[1]]
		c += e[2][signs[2]]
		d += e[3][signs[3]]
	}

	for i := range e {
		a += e[i][signs[i]]
	}
	return a + b + c + d
}

// sealed adds a checksum, since SQLite does not notice damage within a value.
func sealed(value []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(value), crc32.ChecksumIEEE(value))
}

func unsealed(stored []byte) ([]byte, error) {
	end := len(stored) - crc32.Size
	if end < 0 || crc32.ChecksumIEEE(stored[:end]) != binary.LittleEndian.Uint32(stored[end:]) {
		return nil, errDamaged
	}
	return stored[:end], nil
}
