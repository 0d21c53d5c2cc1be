#pragma once

#include <functional>
#include <string>
#include <vector>

#include "apps/search/speakers/database.hpp"

namespace earmark::speakers {

/// Deletes a person's rows, after `first` has run in the same transaction. Their bytes are
/// overwritten and the file is rebuilt. Without room for that, it throws and changes nothing.
void erase_speaker(Database& database, const std::string& name,
                   const std::function<void(const Speaker&)>& first);

/// Erases the updates of other models that sound more like this speaker than like their own
/// enrolment, and returns the name of each one's model. It needs a write transaction.
std::vector<std::string> erase_from_other_models(Database& database, const graph::System& system,
                                                 const Speaker& speaker);

}  // namespace earmark::speakers
