package db

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
)

// The first page of a database holds the file's header and the root of the schema, which in a store only points to
// other pages. Neither holds anything that cannot be made again. The layout is at https://sqlite.org/fileformat.html.
const (
	pageBytes   = 4096 // SQLite's default, which a store never changes
	headerBytes = 100

	// writeVersionAt is the header's byte that says how the file is to be written, and walVersion its highest value.
	writeVersionAt = 18
	walVersion     = 2

	// The first byte of a table's page.
	interiorPage = 0x05
	leafPage     = 0x0d
)

// CheckHeader gives ErrDamaged for the one fault of a header that reading does not show: it forbids writing.
func (s *Store) CheckHeader(ctx context.Context) error {
	if s.ReadOnly() || !errors.Is(s.TryUpdate(ctx, func(*Tx) error { return nil }), ErrReadOnly) {
		return nil
	}

	// Closing a file drops the process's locks on it. That is harmless only here, where SQLite refuses to write.
	file, err := os.Open(s.Path())
	if err != nil {
		return err
	}
	defer file.Close()

	header := make([]byte, headerBytes)
	if _, err := io.ReadFull(file, header); err != nil {
		return err
	}
	if header[writeVersionAt] > walVersion {
		return fmt.Errorf("%w: its header forbids writing", ErrDamaged)
	}
	return nil
}

// mendFirstPage makes a copy of a damaged database readable, as far as its first page was in the way.
// tables are those that a sound store has.
func mendFirstPage(ctx context.Context, path string, tables []string) error {
	if err := writeAt(path, 0, soundHeader()); err != nil {
		return err
	}
	if hasTables(ctx, path, tables) {
		return nil
	}

	leaves, err := schemaLeaves(path)
	if err != nil || len(leaves) == 0 {
		return err
	}
	return writeAt(path, headerBytes, schemaRoot(leaves))
}

func writeAt(path string, offset int64, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(content, offset)
	return errors.Join(err, file.Close())
}

// soundHeader states no size and no free pages. So SQLite goes by the file's own size, also if its end is lost.
func soundHeader() []byte {
	header := make([]byte, headerBytes)
	copy(header, "SQLite format 3\x00")
	binary.BigEndian.PutUint16(header[16:], pageBytes)
	copy(header[writeVersionAt:], []byte{walVersion, walVersion})
	copy(header[21:], []byte{64, 32, 32})      // the payload fractions, which are fixed
	binary.BigEndian.PutUint32(header[44:], 4) // the schema's format
	binary.BigEndian.PutUint32(header[56:], 1) // UTF-8
	return header
}

// hasTables reports whether a database's schema can be read, and names all of tables.
func hasTables(ctx context.Context, path string, tables []string) bool {
	pool := openFile(path, "mode=rw")
	defer pool.Close()

	const query = "SELECT count(DISTINCT name) FROM sqlite_schema WHERE name IN (SELECT value FROM json_each(?))"
	var found int
	err := pool.QueryRowContext(ctx, query, jsonList(tables)).Scan(&found)
	return err == nil && found == len(tables)
}

// schemaLeaves returns the numbers of the pages that hold rows of the schema.
func schemaLeaves(path string) ([]uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	// The values of a row of the schema lie side by side, and begin with the kind of object.
	schemaValues := regexp.MustCompile(`^(table|index|view|trigger)\w`)
	const maxLeaves = 127 // several times what a store has, and schemaRoot spells each key in one byte

	var leaves []uint32
	page := make([]byte, pageBytes)
	for number := uint32(2); len(leaves) < maxLeaves; number++ {
		if _, err := file.ReadAt(page, int64(number-1)*pageBytes); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}

		const schemaColumns = 5
		if columns, values := firstRow(page); columns == schemaColumns && schemaValues.Match(values) {
			leaves = append(leaves, number)
		}
	}
	return leaves, nil
}

// firstRow returns how many columns the first row of a table's leaf has, and the page from its values on.
// For any other page it returns no columns.
func firstRow(page []byte) (columns int, values []byte) {
	rows := binary.BigEndian.Uint16(page[3:])
	start := int(binary.BigEndian.Uint16(page[8:]))
	if page[0] != leafPage || rows == 0 || start >= len(page) {
		return 0, nil
	}

	// The row's size and its number come first. Then one byte gives the length of the list of the columns' types.
	row := afterNumber(afterNumber(page[start:]))
	if len(row) == 0 || row[0] == 0 || int(row[0]) > len(row) {
		return 0, nil
	}

	for types := row[1:row[0]]; len(types) > 0; types = afterNumber(types) {
		columns++
	}
	return columns, row[row[0]:]
}

// afterNumber skips one of SQLite's numbers, in which every byte but the last has its high bit set.
func afterNumber(data []byte) []byte {
	for i, b := range data {
		if b < 0x80 {
			return data[i+1:]
		}
	}
	return nil
}

// schemaRoot returns the first page, less the header, as one that points to leaves.
// Its keys merely ascend, which is enough to read the schema from end to end.
func schemaRoot(leaves []uint32) []byte {
	const pointersAt, cellBytes = headerBytes + 12, 5
	cells := leaves[:len(leaves)-1]
	last := leaves[len(leaves)-1]
	cellsAt := pageBytes - cellBytes*len(cells)

	page := make([]byte, pageBytes)
	page[headerBytes] = interiorPage
	binary.BigEndian.PutUint16(page[headerBytes+3:], uint16(len(cells)))
	binary.BigEndian.PutUint16(page[headerBytes+5:], uint16(cellsAt))
	binary.BigEndian.PutUint32(page[headerBytes+8:], last)

	for i, leaf := range cells {
		at := cellsAt + cellBytes*i
		binary.BigEndian.PutUint16(page[pointersAt+2*i:], uint16(at))
		binary.BigEndian.PutUint32(page[at:], leaf)
		page[at+4] = byte(i + 1)
	}
	return page[headerBytes:]
}
