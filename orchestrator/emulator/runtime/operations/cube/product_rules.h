// What an Mmad must not do, beyond the rules of every access.
#pragma once

#include "ascendc/cube/mmad.h"
#include "operations/cube/products.h"
#include "operations/cube/undefined_terms.h"
#include "operations/instruction.h"

namespace ascemu {

// Faults unless the operands' places and types, and the sizes, are those of an instruction of this chip.
void RequirePossibleProduct(const Instruction& instruction, const Local& c, const Local& a, const Local& b,
                            const MatrixProduct& product);

// For a product that adds to what `c` holds, once that has been read.
void CheckAccumulation(const Instruction& instruction, const Local& c, const MatrixProduct& product);

void CheckPaddingOfK(const Call& call, const MatrixProduct& product, const Fractals& a,
                     const Factors& factors, const UndefinedLines& rows, const UndefinedLines& columns);

void CheckSparseIndices(const Call& call, const MatrixProduct& product, const Fractals& kept,
                        const uint8_t* indices, const UndefinedLines& columns);

// For a load without a transpose, which starts at `fractal`.
void NoteLoneRow(const Instruction& instruction, const Local& dst, const uint8_t* fractal);

// For a row of A that is read as a flat vector.
void CheckFlatRow(const Instruction& instruction, const Local& tile, const Fractals& a, const uint8_t* data,
                  bool has_undefined_terms);

}  // namespace ascemu
