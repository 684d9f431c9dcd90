package io.millrace.membership;

import io.millrace.api.PublicApi;
import java.util.Map;

/**
 * The listings that changed after some version of the directory. Health is not a change.
 *
 * @param version what to ask with next time
 * @param complete whether these are all the listings, so that any others must be forgotten
 */
@PublicApi
public record Changes(long version, boolean complete, Map<String, Listing> listings) {}
